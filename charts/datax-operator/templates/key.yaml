{{- if not .Values.existingKeySecret }}
{{- /* An upgrade keeps the key, since the coordinators of running jobs accept no other. */}}
{{- $current := lookup "v1" "Secret" .Release.Namespace (include "datax.keySecret" .) }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "datax.keySecret" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "datax.labels" . | nindent 4 }}
data:
  key: {{ dig "data" "key" (randBytes 32) $current | quote }}
{{- end }}
