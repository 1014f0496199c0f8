# Any ready node: each answers for the whole cluster.
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "baton.labels" . | nindent 4 }}
spec:
  selector: {{- include "baton.selector" . | nindent 4 }}
  ports:
    - {name: grpc, port: 7400}
    - {name: http, port: 7480}
---
# Every node, ready or not: for Prometheus, and for the status during an outage.
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-nodes
  labels: {{- include "baton.labels" . | nindent 4 }}
    app.kubernetes.io/component: nodes
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "baton.selector" . | nindent 4 }}
  ports:
    - {name: grpc, port: 7400}
    - {name: http, port: 7480}
