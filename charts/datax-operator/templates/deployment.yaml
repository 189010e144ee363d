{{- $image := printf "%s:%s" .Values.image.repository (toString .Values.image.tag) -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "datax.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "datax.labels" . | nindent 4 }}
spec:
  # There is no leader election. A second operator would do no harm, only the same work.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "datax.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "datax.labels" . | nindent 8 }}
    spec:
      serviceAccountName: {{ include "datax.name" . }}
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: operator
          image: {{ quote $image }}
          imagePullPolicy: {{ quote .Values.image.pullPolicy }}
          command: [datax-operator]
          args:
            - {{ print "--image=" $image | quote }}
            - {{ print "--image-pull-policy=" .Values.image.pullPolicy | quote }}
            - {{ print "--log-level=" .Values.logLevel | quote }}
            - --key-file=/etc/datax/operator/key
          ports:
            - {name: metrics, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 2
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: key, mountPath: /etc/datax/operator, readOnly: true}
      volumes:
        - name: key
          secret: {secretName: {{ include "datax.keySecret" . | quote }}}
