{{- $monitor := .Values.podMonitor }}
{{- if $monitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "datax.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ include "datax.labelsWith" (list . $monitor.labels) }}
spec:
  selector:
    matchLabels: {{- include "datax.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - {port: metrics, interval: {{ $monitor.interval }}}
{{- if $monitor.jobPods }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "datax.name" . }}-jobs
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ include "datax.labelsWith" (list . $monitor.labels) }}
spec:
  selector: {{- include "datax.jobPods" . | nindent 4 }}
  {{- with .Values.watchNamespaces }}
  namespaceSelector: {matchNames: {{ toJson . }}}
  {{- else }}
  namespaceSelector: {any: true}
  {{- end }}
  podTargetLabels: [datax.io/job, datax.io/stage, datax.io/task-group]
  podMetricsEndpoints:
    - {port: metrics, interval: {{ $monitor.interval }}}
{{- end }}
{{- end }}
