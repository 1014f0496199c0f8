apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "baton.labels" . | nindent 4 }}
data:
  baton.yaml: | {{- include "baton.config" . | nindent 4 }}
