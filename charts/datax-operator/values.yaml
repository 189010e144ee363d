# The image of the operator and of the jobs' pods. The default is what scripts/image builds.
image:
  repository: localhost/datax
  tag: dev
  pullPolicy: IfNotPresent

crds:
  # Install and upgrade the DataXJob definition with the release. Uninstalling keeps it.
  install: true

# A Secret whose entry "key" holds at least 32 random bytes, from which the jobs' tokens derive. If this is empty the
# chart makes one. Set it where the chart is rendered without a cluster, or each rendering makes a new key.
existingKeySecret: ""

logLevel: info

# These are for the operator's pod. A job's pods take theirs from its podTemplate.
resources:
  requests: {cpu: 50m, memory: 64Mi}
imagePullSecrets: []
nodeSelector: {}
tolerations: []
