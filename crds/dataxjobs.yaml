apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: dataxjobs.datax.io
  annotations:
    # Deleting the definition would delete every job.
    helm.sh/resource-policy: keep
spec:
  group: datax.io
  scope: Namespaced
  names:
    kind: DataXJob
    listKind: DataXJobList
    plural: dataxjobs
    singular: dataxjob
    shortNames: [dxj]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Progress, type: string, jsonPath: .status.progress}
        - {name: Rows, type: integer, jsonPath: .status.totals.recordsWritten}
        - {name: Speed, type: string, jsonPath: .status.speed}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Message, type: string, jsonPath: .status.message, priority: 1}
      schema:
        openAPIV3Schema:
          description: One run of a DataX job.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              required: [job]
              x-kubernetes-validations:
                - rule: self == oldSelf
                  message: the spec of a DataXJob cannot change; delete the job and create it again
              properties:
                job:
                  description: The "job" object of a DataX job file. The coordinator pod checks it.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                core:
                  description: The "core" object of a DataX job file.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                common:
                  description: The "common" object of a DataX job file.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                params:
                  description: The values of the job's ${name} variables, written like a container's env.
                  type: array
                  maxItems: 1000
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    x-kubernetes-validations:
                      - rule: "!(has(self.value) && has(self.valueFrom))"
                        message: give either value or valueFrom
                    properties:
                      name: {type: string, minLength: 1}
                      value: {type: string}
                      valueFrom:
                        type: object
                        minProperties: 1
                        maxProperties: 1
                        properties:
                          secretKeyRef: &keyRef
                            description: A key of an object in the job's namespace.
                            type: object
                            required: [name, key]
                            properties:
                              name: {type: string}
                              key: {type: string}
                              optional: {type: boolean}
                          configMapKeyRef: *keyRef
                podTemplate:
                  description: Merged into the coordinator pod and each runner pod.
                  type: object
                  properties:
                    metadata:
                      type: object
                      properties:
                        labels: {type: object, additionalProperties: {type: string}}
                        annotations: {type: object, additionalProperties: {type: string}}
                    spec:
                      description: A PodSpec. The API server checks it when the first pod is created.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      # The lists that the operator adds to.
                      properties:
                        volumes: &objects
                          type: array
                          items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                        schedulingGates: *objects
                        containers:
                          description: The one named "datax" runs the job. Any other is a sidecar.
                          type: array
                          items:
                            type: object
                            required: [name]
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              name: {type: string}
                              env: *objects
                              ports: *objects
                              volumeMounts:
                                type: array
                                items:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                  properties:
                                    mountPath: {type: string}
            status:
              type: object
              properties:
                observedGeneration: {type: integer, format: int64}
                phase:
                  type: string
                  enum: [Queued, Pending, Preparing, Running, Closing, Finishing, Complete, Stopping, Failed]
                message:
                  description: Why the job waits or has failed, or what it has done.
                  type: string
                conditions:
                  description: Complete and Failed.
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {type: string}
                      status: {type: string, enum: ["True", "False", Unknown]}
                      reason: {type: string}
                      message: {type: string}
                      lastTransitionTime: {type: string, format: date-time}
                      observedGeneration: {type: integer, format: int64}
                queue:
                  description: Set while the phase is Queued. The job with the lowest ticket starts next.
                  type: object
                  properties:
                    ticket: {type: integer, format: int64}
                    previousPhase: {type: string}
                startTime: {type: string, format: date-time}
                completionTime: {type: string, format: date-time}
                failure:
                  description: The first thing that went wrong. Set while the pods are still being stopped.
                  type: object
                  properties:
                    reason: {type: string}
                    message: {type: string}
                    time: {type: string, format: date-time}
                progress: {description: A percentage., type: string}
                rowsPerSecond:
                  description: The current rate, or the average once the job is complete.
                  type: integer
                  format: int64
                speed: {description: rowsPerSecond as text., type: string}
                totals: &counters
                  description: Counters by name, such as recordsWritten and recordsDirty.
                  type: object
                  additionalProperties: {type: integer, format: int64}
                earlierStages: *counters
                stages: {description: The number of entries in job.content., type: integer}
                stage: {description: "The current entry of job.content, from 0.", type: integer}
                limits:
                  description: The job's speed and errorLimit, with variables filled in.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                coordinator: &pod
                  description: A pod of the job. Once it has a uid, no other pod takes its place.
                  type: object
                  properties:
                    name: {type: string}
                    uid: {type: string}
                    state: {type: string, enum: [Pending, Running, Succeeded, Failed, Stopped]}
                    message: {type: string}
                groups:
                  description: The task groups of the current stage.
                  type: array
                  maxItems: 1024
                  items:
                    type: object
                    properties:
                      id: {type: integer}
                      channels: {type: integer}
                      tasks: {type: integer}
                      weight: {description: What workDone comes to in the end., type: integer, format: int64}
                      planParts: {description: The number of ConfigMaps that hold its plan., type: integer}
                      pod: *pod
                      totals: *counters
