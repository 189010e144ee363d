{{- $image := printf "%s:%s" .Values.image.repository (kindIs "string" .Values.image.tag | ternary .Values.image.tag (int64 .Values.image.tag | toString)) -}}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "datax.metadata" . | nindent 2 }}
spec:
  replicas: {{ int .Values.replicas }}
  # The leader goes on until its successor stands by.
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {{- include "datax.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{ include "datax.labelsWith" (list . .Values.podLabels) }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      serviceAccountName: {{ include "datax.name" . }}
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      affinity: {{ toJson .Values.affinity }}
      priorityClassName: {{ quote .Values.priorityClassName }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "datax.selector" . | nindent 14 }}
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
            - --log-format={{ .Values.logFormat }}
            - {{ print "--job-resources=" (toJson (.Values.jobResources | default dict)) | quote }}
            - --key-file=/etc/datax/operator/key
            - --workers={{ int .Values.workers }}
            - --max-running-jobs={{ int .Values.maxRunningJobs }}
            {{- range .Values.watchNamespaces }}
            - --namespace={{ . }}
            {{- end }}
            - --lease={{ include "datax.name" . }}
            - --lease-namespace={{ .Release.Namespace }}
            - --lease-seconds={{ int .Values.leaseSeconds }}
            # A container that restarts in its pod has its Lease back at once.
            - --identity=$(POD_NAME)
          env:
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
          ports:
            - {name: metrics, containerPort: 8080}
          terminationMessagePolicy: FallbackToLogsOnError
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
