{{- define "baton.selector" -}}
app.kubernetes.io/name: baton
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "baton.labels" -}}
{{ include "baton.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "baton.secret" -}}
{{ .Values.secret | default .Release.Name | quote }}
{{- end }}

{{/*
One file for all pods. They advertise their IP, since caches of DNS keep a pod's old address for a
while after a restart. No certificate can name that, so they check only each other's authority.
*/}}
{{- define "baton.config" -}}
{{- $own := dict "node.id" "${env:POD_NAME}" "advertised.host" "${env:POD_IP}" "bind.address" "0.0.0.0" "grpc.port" 7400 "http.port" 7480 }}
{{- if .Values.tls.secret }}
{{- $own = merge $own (dict "api.tls.mode" "verify_ca" "api.tls.truststore" "/etc/baton-tls/ca.crt" "api.tls.keystore" "/etc/baton-tls/tls.crt" "api.tls.key" "/etc/baton-tls/tls.key") }}
{{- end }}
{{- range $key, $value := $own }}
{{- if hasKey $.Values.config $key }}
{{- fail (printf "The chart sets %s itself. Remove it from config." $key) }}
{{- end }}
{{- end }}
{{- toYaml .Values.config }}
{{ toYaml $own }}
{{- end }}
