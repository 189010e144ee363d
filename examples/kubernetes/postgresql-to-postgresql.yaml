# Copies a table over ten channels, which makes two runner pods. First:
#
#   kubectl create secret generic shop --from-literal=url=jdbc:postgresql://HOST:5432/DATABASE \
#     --from-literal=username=USER --from-literal=password=PASSWORD
apiVersion: datax.io/v1alpha1
kind: DataXJob
metadata:
  name: orders
spec:
  job:
    setting:
      # `record` caps the rows a second of all pods together, to spare the source.
      speed: {channel: 10, record: 80000}
    content:
      - reader:
          name: postgresqlreader
          parameter:
            username: ${USERNAME}
            password: ${PASSWORD}
            column: ["*"]
            splitPk: id
            connection:
              - {jdbcUrl: ["${URL}"], table: [orders]}
        writer:
          name: postgresqlwriter
          parameter:
            username: ${USERNAME}
            password: ${PASSWORD}
            column: ["*"]
            preSql: ["truncate table @table"]
            connection:
              - {jdbcUrl: "${URL}", table: [orders_copy]}
  params:
    - {name: URL, valueFrom: {secretKeyRef: {name: shop, key: url}}}
    - {name: USERNAME, valueFrom: {secretKeyRef: {name: shop, key: username}}}
    - {name: PASSWORD, valueFrom: {secretKeyRef: {name: shop, key: password}}}
  podTemplate:
    spec:
      containers:
        - name: datax
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 1Gi}
