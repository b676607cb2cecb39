# A durable queue between the two groups: a JetStream stream in a cluster, a local queue under `weir run`.
apiVersion: weir.dev/v1alpha1
kind: PortConnection
metadata: {name: digital-orders}
spec:
  from: {group: orders, port: digital}
  to: {group: fulfilment, port: orders}
