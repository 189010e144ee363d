# Prints ten rows to the runner pod's log. It needs no server and no volume.
apiVersion: datax.io/v1alpha1
kind: DataXJob
metadata:
  name: hello
spec:
  job:
    setting:
      speed: {channel: 1}
    content:
      - reader:
          name: streamreader
          parameter:
            sliceRecordCount: 10
            column:
              - {type: string, value: "${GREETING}"}
        writer:
          name: streamwriter
          parameter: {print: true}
  params:
    - {name: GREETING, value: hello from Kubernetes}
