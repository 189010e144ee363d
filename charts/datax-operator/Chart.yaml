apiVersion: v2
name: datax-operator
description: Runs DataX jobs on Kubernetes
type: application
version: 0.1.0
appVersion: 0.1.0
# Pod scheduling gates are stable from here on.
kubeVersion: ">=1.30.0-0"
