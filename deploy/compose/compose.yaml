# A whole installation on one machine, to try Baton. Its passwords are public, so its ports listen on loopback.
#   docker compose -f deploy/compose/compose.yaml up --build

x-baton: &baton
  build:
    context: ../..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  stop_grace_period: 30s
  mem_limit: 1g
  volumes:
    - ./baton.yaml:/etc/baton/baton.yaml:ro
  depends_on:
    mysql: {condition: service_healthy}
    clickhouse-1: {condition: service_healthy}
    clickhouse-2: {condition: service_healthy}
    clickhouse-3: {condition: service_healthy}
  healthcheck:
    test: [CMD, bash, -c, 'exec 3<>/dev/tcp/127.0.0.1/7480 && printf "GET /readiness HTTP/1.0\r\n\r\n" >&3 && grep -q " 200 " <&3']
    interval: 5s
    start_period: 60s

x-keeper: &keeper
  image: clickhouse/clickhouse-keeper:26.7
  restart: unless-stopped
  volumes:
    - ./keeper.xml:/etc/clickhouse-keeper/keeper_config.xml:ro
    - /var/lib/clickhouse

x-clickhouse: &clickhouse
  image: clickhouse/clickhouse-server:26.7
  restart: unless-stopped
  depends_on: [keeper-1, keeper-2, keeper-3]
  ulimits:
    nofile: {soft: 262144, hard: 262144}
  volumes:
    - ./replica.xml:/etc/clickhouse-server/config.d/replica.xml:ro
    - ../clickhouse.xml:/etc/clickhouse-server/config.d/baton.xml:ro
    - ../clickhouse.sql:/docker-entrypoint-initdb.d/baton.sql:ro
  healthcheck:
    # By name: while it creates the user, the server listens only on loopback.
    test: [CMD-SHELL, 'wget -q -O /dev/null "http://$$REPLICA:8123/ping"']
    interval: 5s
    start_period: 120s

x-admin: &admin
  CLICKHOUSE_USER: admin
  CLICKHOUSE_PASSWORD: local-admin
  CLICKHOUSE_DEFAULT_ACCESS_MANAGEMENT: "1"

services:
  baton-1: {<<: *baton, environment: {NODE: baton-1}, ports: ["127.0.0.1:7481:7480"]}
  baton-2: {<<: *baton, environment: {NODE: baton-2}, ports: ["127.0.0.1:7482:7480"]}
  baton-3: {<<: *baton, environment: {NODE: baton-3}, ports: ["127.0.0.1:7483:7480"]}

  keeper-1: {<<: *keeper, environment: {SERVER_ID: "1"}}
  keeper-2: {<<: *keeper, environment: {SERVER_ID: "2"}}
  keeper-3: {<<: *keeper, environment: {SERVER_ID: "3"}}

  clickhouse-1: {<<: *clickhouse, environment: {<<: *admin, REPLICA: clickhouse-1}, ports: ["127.0.0.1:8121:8123"]}
  clickhouse-2: {<<: *clickhouse, environment: {<<: *admin, REPLICA: clickhouse-2}, ports: ["127.0.0.1:8122:8123"]}
  clickhouse-3: {<<: *clickhouse, environment: {<<: *admin, REPLICA: clickhouse-3}, ports: ["127.0.0.1:8123:8123"]}

  mysql:
    image: mysql:8.4
    restart: unless-stopped
    command: [--gtid-mode=ON, --enforce-gtid-consistency=ON]
    environment: {MYSQL_ROOT_PASSWORD: local-root}
    ports: ["127.0.0.1:3306:3306"]
    volumes:
      - ../mysql.sql:/docker-entrypoint-initdb.d/1-baton.sql:ro
      - ./shop.sql:/docker-entrypoint-initdb.d/2-shop.sql:ro
    healthcheck:
      # Over TCP, which is off while it runs those files.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1, --silent]
      interval: 5s
      start_period: 120s

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../prometheus/alerts.yml:/etc/prometheus/alerts.yml:ro

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    depends_on: [prometheus]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/baton.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana-source.yaml:/etc/grafana/provisioning/datasources/baton.yaml:ro
      - ./grafana-dashboards.yaml:/etc/grafana/provisioning/dashboards/baton.yaml:ro
      - ../grafana/baton.json:/etc/grafana/dashboards/baton.json:ro
