apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "datax.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "datax.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "datax.name" . }}
  labels: {{- include "datax.labels" . | nindent 4 }}
rules:
  - apiGroups: [datax.io]
    resources: [dataxjobs]
    verbs: [list, watch, delete]
  # Some clusters ask for the second before an owner reference may block deletion.
  - apiGroups: [datax.io]
    resources: [dataxjobs/status, dataxjobs/finalizers]
    verbs: [update]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [configmaps, events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "datax.name" . }}
  labels: {{- include "datax.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "datax.name" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "datax.name" . }}
    namespace: {{ .Release.Namespace | quote }}
