{{- define "datax.name" -}}
{{- $name := contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) -}}
{{- $name | trunc 59 | trimSuffix "-" -}}
{{- end }}

{{- define "datax.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "datax.labels" -}}
{{ include "datax.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "datax.keySecret" -}}
{{- .Values.existingKeySecret | default (printf "%s-key" (include "datax.name" .)) -}}
{{- end }}
