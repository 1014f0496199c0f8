{{- if .Values.serviceMonitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "baton.labels" . | nindent 4 }}
    {{- with .Values.serviceMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  # The alerts take each job for one cluster.
  jobLabel: app.kubernetes.io/instance
  selector:
    matchLabels: {{- include "baton.selector" . | nindent 6 }}
      app.kubernetes.io/component: nodes
  endpoints:
    - port: http
      interval: {{ .Values.serviceMonitor.interval | quote }}
      authorization:
        credentials: {name: {{ include "baton.secret" . }}, key: BATON_TOKEN}
      {{- with .Values.tls.secret }}
      scheme: https
      tlsConfig:
        serverName: {{ $.Release.Name }}.{{ $.Release.Namespace }}.svc
        ca: {secret: {name: {{ quote . }}, key: ca.crt}}
        cert: {secret: {name: {{ quote . }}, key: tls.crt}}
        keySecret: {name: {{ quote . }}, key: tls.key}
      {{- end }}
{{- end }}
