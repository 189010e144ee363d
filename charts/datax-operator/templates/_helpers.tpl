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

{{- /* The name, namespace and labels of most of the release's objects. */}}
{{- define "datax.metadata" -}}
name: {{ include "datax.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels: {{- include "datax.labels" . | nindent 2 }}
{{- end }}

{{- /* Takes the root and a map. The chart's own labels win, since selectors rely on them. */}}
{{- define "datax.labelsWith" -}}
{{ merge (include "datax.labels" (first .) | fromYaml) (last . | default dict) | toJson }}
{{- end }}

{{- define "datax.jobPods" -}}
matchLabels: {app.kubernetes.io/managed-by: datax-operator}
{{- end }}

{{- /* A role and its binding to the operator. Without a namespace they hold in the whole cluster. */}}
{{- define "datax.grant" -}}
{{- $kind := empty .namespace | ternary "ClusterRole" "Role" }}
{{- $metadata := dict "name" .name "labels" (include "datax.labels" .root | fromYaml) }}
{{- with .namespace }}{{ $_ := set $metadata "namespace" . }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{ toJson $metadata }}
rules: {{- .rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{ toJson $metadata }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ .name }}}
subjects:
  - kind: ServiceAccount
    name: {{ include "datax.name" .root }}
    namespace: {{ .root.Release.Namespace | quote }}
{{- end }}
