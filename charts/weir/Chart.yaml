apiVersion: v2
name: weir
description: Runs Apache NiFi dataflows on Kubernetes, one isolated set of workers per flow
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
keywords: [nifi, dataflow, operator, nats]
