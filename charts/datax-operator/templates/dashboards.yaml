{{- $dashboards := .Values.dashboards }}
{{- if $dashboards.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "datax.name" . }}-dashboards
  namespace: {{ $dashboards.namespace | default .Release.Namespace | quote }}
  labels: {{ include "datax.labelsWith" (list . $dashboards.labels) }}
  annotations: {{ toJson $dashboards.annotations }}
data: {{- (.Files.Glob "dashboards/*.json").AsConfig | nindent 2 }}
{{- end }}
