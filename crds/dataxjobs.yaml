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
        - {name: Replaced, type: integer, jsonPath: .status.replacements, priority: 1}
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
              x-kubernetes-validations:
                - rule: has(self.job) != has(self.jobFrom)
                  message: give either job or jobFrom
                - rule: "!has(self.jobFrom) || !(has(self.core) || has(self.common))"
                  message: with jobFrom, core and common belong in the job file
                - rule: >-
                    has(self.job) == has(oldSelf.job) && has(self.core) == has(oldSelf.core) &&
                    has(self.common) == has(oldSelf.common) && has(self.params) == has(oldSelf.params)
                  message: job, jobFrom, core, common and params cannot change; delete the job and create it again
              properties:
                job:
                  description: The "job" object of a DataX job file. The coordinator pod checks it.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  x-kubernetes-validations: &immutable
                    - rule: self == oldSelf
                      message: it cannot change; delete the job and create it again
                jobFrom:
                  description: A whole job file, in JSON or YAML, that the job's pods read from a ConfigMap.
                  type: object
                  required: [configMapKeyRef]
                  x-kubernetes-validations: *immutable
                  properties:
                    configMapKeyRef:
                      type: object
                      required: [name, key]
                      properties:
                        name: {type: string, minLength: 1, maxLength: 253}
                        key: {type: string, maxLength: 253, pattern: "^[-._a-zA-Z0-9]+$"}
                core:
                  description: The "core" object of a DataX job file.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  x-kubernetes-validations: *immutable
                common:
                  description: The "common" object of a DataX job file.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  x-kubernetes-validations: *immutable
                restart:
                  description: Start afresh even if an unfinished run has inserted rows, as `datax run --restart` does.
                  type: boolean
                  default: false
                  x-kubernetes-validations: *immutable
                resume:
                  description: Raise it to make a Failed job go on from where it failed.
                  type: integer
                  format: int32
                  minimum: 0
                suspend:
                  description: Stops the job's pods. Finished tasks stay finished.
                  type: boolean
                backoffLimit:
                  description: >-
                    How often the coordinator, and each task group, is replaced after a failure that may pass.
                    Evicted and deleted pods do not count. The default is 6.
                  type: integer
                  format: int32
                  minimum: 0
                activeDeadlineSeconds:
                  description: The job fails this long after it started or was last resumed.
                  type: integer
                  format: int32
                  minimum: 1
                startupDeadlineSeconds:
                  description: The job fails if one of its pods is pending for this long. The default is 900.
                  type: integer
                  format: int32
                  minimum: 1
                stallSeconds:
                  description: >-
                    A pod that does not answer for this long is replaced, and one that moves no rows is shown as
                    stalled. The default is 120.
                  type: integer
                  format: int32
                  minimum: 5
                ttlSecondsAfterFinished:
                  description: The job is deleted this long after it has completed or failed. Unset, it is kept.
                  type: integer
                  format: int32
                  minimum: 0
                params:
                  description: The values of the job's ${name} variables, written like a container's env.
                  type: array
                  maxItems: 1000
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  x-kubernetes-validations: *immutable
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
                  description: Merged into the coordinator pod and each runner pod. A change applies to later pods.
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
                      x-kubernetes-validations:
                        - rule: "!has(self.nodeName)"
                          message: pods are created with a scheduling gate, so use nodeSelector in place of nodeName
                      properties:
                        nodeName: {type: string}
                        # The lists that the operator adds to.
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
                  enum: [Queued, Pending, Preparing, Running, Closing, Finishing, Complete, Stopping, Failed,
                         Suspended]
                interruptedPhase: {description: What a suspended or failed job would go on with., type: string}
                observedResume: {description: The last spec.resume that was seen., type: integer, format: int64}
                reason: {description: Why the job waits or has failed in one word., type: string}
                message:
                  description: Why the job waits or has failed, or what it has done.
                  type: string
                conditions:
                  description: Complete, Failed and Suspended.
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
                suspensionTime: {description: When Suspended was last entered or left., type: string, format: date-time}
                resumeTime: {description: When Failed was last left., type: string, format: date-time}
                failure: &failure
                  description: What went wrong, and when.
                  type: object
                  properties:
                    reason: {type: string}
                    message: {type: string}
                    time: {type: string, format: date-time}
                replacements: {description: How many pods were lost and replaced., type: integer}
                lastReplacement: *failure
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
                totalsAreFinal: {description: The totals come from the coordinator., type: boolean}
                earlierStages: *counters
                stages: {description: The number of entries in job.content., type: integer}
                stage: {description: "The current entry of job.content, from 0.", type: integer}
                limits:
                  description: The job's speed and errorLimit, with variables filled in.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                jobKey: {description: "A hash of the readers and writers, without credentials.", type: string}
                plan:
                  description: Set while the current stage has a stored plan.
                  type: object
                  properties:
                    author: {description: The attempt of the coordinator that split the stage., type: integer}
                    holder: {description: The attempt of the coordinator that last had it open., type: integer}
                    recorded: {description: "The target records finished tasks, so pods can be replaced.", type: boolean}
                coordinator: &pod
                  description: The current pod of the coordinator or of a task group.
                  type: object
                  properties:
                    name: {type: string}
                    uid: {type: string}
                    state: {type: string, enum: [Pending, Running, Succeeded, Failed, Stopped]}
                    message: {type: string}
                    attempt: {description: How many pods came before it., type: integer}
                    failures: {description: How many of those count towards backoffLimit., type: integer}
                    since: {description: When a pending pod was or will be created., type: string, format: date-time}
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
