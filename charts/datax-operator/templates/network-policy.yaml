{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "datax.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "datax.selector" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- /* A rule with no peers would let everyone in. */}}
  {{- with $policy.metricsFrom }}
  ingress:
    - from: {{ toJson . }}
      ports: [{port: 8080}]
  {{- end }}
  egress:
    - ports:
        {{- range $policy.apiServerPorts }}
        - port: {{ int . }}
        {{- end }}
    - to:
        - namespaceSelector: {}
          podSelector: {{- include "datax.jobPods" . | nindent 12 }}
      ports: [{port: 9410}]
{{- range concat .Values.watchNamespaces $policy.jobNamespaces | uniq }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "datax.name" $ }}-jobs
  namespace: {{ quote . }}
  labels: {{- include "datax.labels" $ | nindent 4 }}
spec:
  podSelector: {{- include "datax.jobPods" $ | nindent 4 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 9410}]
      from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: {{ quote $.Release.Namespace }}}
          podSelector:
            matchLabels: {{- include "datax.selector" $ | nindent 14 }}
        {{- range $policy.metricsFrom }}
        - {{ toJson . }}
        {{- end }}
{{- end }}
{{- end }}
