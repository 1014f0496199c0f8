# Any ready node: each answers for the whole cluster.
apiVersion: v1
kind: Service
metadata:
  name: baton
spec:
  selector: {app.kubernetes.io/name: baton}
  ports:
    - {name: grpc, port: 7400}
    - {name: http, port: 7480}
---
# Every node, ready or not: for Prometheus, and for the status during an outage.
apiVersion: v1
kind: Service
metadata:
  name: baton-nodes
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: baton}
  ports:
    - {name: grpc, port: 7400}
    - {name: http, port: 7480}
