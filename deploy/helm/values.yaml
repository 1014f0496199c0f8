# Where you pushed the image that deploy/Dockerfile builds. The tag defaults to the chart's release.
image:
  repository: baton
  tag: ""
  pullSecrets: []

# Each needs a machine of its own.
replicas: 3

# Baton's settings; docs/configuration.md lists every key. A change restarts the nodes one by one.
# Give at least name, clickhouse.server.urls, and database.hostname or sources.*. The chart sets node.id,
# advertised.host, bind.address and the ports.
config:
  database.user: baton
  database.password: ${env:BATON_MYSQL_PASSWORD}
  clickhouse.server.user: baton
  clickhouse.server.password: ${env:BATON_CLICKHOUSE_PASSWORD}
  api.token: ${env:BATON_TOKEN}
  log.format: json

# A Secret of yours, whose keys become environment variables: BATON_MYSQL_PASSWORD,
# BATON_CLICKHOUSE_PASSWORD and BATON_TOKEN. It defaults to the release's name.
secret: ""

# Further Secrets, each mounted at /etc/baton-secrets/NAME, such as for database.ssl.truststore.
mountedSecrets: []

tls:
  # A Secret with tls.crt, tls.key and ca.crt, as cert-manager makes. It encrypts gRPC and HTTP.
  # All nodes share the certificate, which must name RELEASE.NAMESPACE.svc for Prometheus.
  secret: ""

serviceMonitor:
  # Needs the Prometheus Operator.
  enabled: false
  interval: 15s
  labels: {}

resources:
  requests: {cpu: "1", memory: 2Gi}
  limits: {memory: 2Gi}

# Further variables, as in a container's spec: BATON_OPTS, for example.
env: []
podAnnotations: {}
nodeSelector: {}
tolerations: []
priorityClassName: ""
