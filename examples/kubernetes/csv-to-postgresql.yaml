# Loads the CSV files on the PersistentVolumeClaim "exports". It uses the Secret of postgresql-to-postgresql.yaml.
apiVersion: datax.io/v1alpha1
kind: DataXJob
metadata:
  name: customers
spec:
  job:
    setting:
      speed: {channel: 2}
    content:
      - reader:
          name: txtfilereader
          parameter:
            path: ["/data/customers*.csv"]
            fileFormat: csv
            fieldDelimiter: ","
            skipHeader: true
            column:
              - {index: 0, type: long}
              - {index: 1, type: string}
        writer:
          name: postgresqlwriter
          parameter:
            username: ${USERNAME}
            password: ${PASSWORD}
            column: [id, name]
            connection:
              - {jdbcUrl: "${URL}", table: [customers]}
  params:
    - {name: URL, valueFrom: {secretKeyRef: {name: shop, key: url}}}
    - {name: USERNAME, valueFrom: {secretKeyRef: {name: shop, key: username}}}
    - {name: PASSWORD, valueFrom: {secretKeyRef: {name: shop, key: password}}}
  podTemplate:
    spec:
      containers:
        - name: datax
          volumeMounts:
            - {name: exports, mountPath: /data, readOnly: true}
      volumes:
        - name: exports
          persistentVolumeClaim: {claimName: exports}
