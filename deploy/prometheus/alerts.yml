# Alerts for Baton. Scrape each cluster as a job of its own, and every node of it.
# "and baton_leader == 1" picks the node whose view is the truth. With several sources, each
# has its own leader and the label "source"; what concerns ClickHouse or a node alerts only once.
groups:
  - name: baton
    rules:
      - alert: BatonNoLeader
        expr: |
          max by (job, source) (baton_leader) == 0
          or (max by (job) (last_over_time(baton_leader[1d])) unless max by (job) (baton_leader))
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "No node of {{ $labels.job }}{{ with $labels.source }}:{{ . }}{{ end }} leads, so nothing is replicated."
          description: "Check that the nodes run, and that they reach Keeper and ClickHouse. Any node's status page tells what it lacks."

      - alert: BatonNotScraped
        expr: absent(baton_leader)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Prometheus has no metrics of Baton, so no other alert can be trusted."
          description: "Check that the nodes run, and the scrape's targets and token."

      - alert: BatonHalted
        expr: sum by (job, source, code) (baton_problem{severity="HALTED"} and on (job, instance, source) baton_leader == 1) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }}{{ with $labels.source }}:{{ . }}{{ end }} is halted with {{ $labels.code }}, and needs a person."
          description: "The status page and \"baton status\" give the fix."

      - alert: BatonTableHalted
        expr: |
          sum by (job, source) (baton_tables{state="HALTED"} and on (job, instance, source) baton_leader == 1) > 0
          unless on (job, source) baton_state{state="HALTED"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Tables of {{ $labels.job }}{{ with $labels.source }}:{{ . }}{{ end }} are halted: {{ $value }}."
          description: "Their targets get no changes. The status names the cause, and says whether they need \"baton resync DB.TABLE\"."

      - alert: BatonBinlogRunningOut
        expr: sum by (job, source) (baton_problem{code="BINLOG_RETENTION"}) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The lag of {{ $labels.job }}{{ with $labels.source }}:{{ . }}{{ end }} is over half of the binlog's retention."
          description: "Raise binlog_expire_logs_seconds now. Once MySQL purges what Baton needs, every table must be copied again."

      - alert: BatonWaiting
        expr: max by (job, source) (baton_state{state=~"WAITING|STARTING"}) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The stream of {{ $labels.job }}{{ with $labels.source }}:{{ . }}{{ end }} has stood for 5 minutes."
          description: "It goes on by itself. The status names what it waits for."

      - alert: BatonLagging
        expr: max by (job, source) (baton_lag_seconds and on (job, instance, source) baton_leader == 1) > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }}{{ with $labels.source }}:{{ . }}{{ end }} is {{ $value | humanizeDuration }} behind MySQL."
          description: "The status tells whether it is paused or waits, and otherwise which stage limits it."

      - alert: BatonTableBehind
        expr: |
          max by (job, source) ((baton_table_lag_seconds - baton_lag_seconds) and on (job, instance, source) baton_leader == 1) > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A table of {{ $labels.job }}{{ with $labels.source }}:{{ . }}{{ end }} is {{ $value | humanizeDuration }} behind the others."
          description: "The status tells which, and what it waits for."

      - alert: BatonNoStandby
        expr: max by (job, source) (baton_nodes_ready and on (job, instance, source) baton_leader == 1) < 2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "No node of {{ $labels.job }}{{ with $labels.source }}:{{ . }}{{ end }} could take over."
          description: "Start another node, or see what the followers lack. Drop this rule if you run one node."

      - alert: BatonNodeDown
        expr: up == 0 and on (job, instance) last_over_time(baton_leader[1d])
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} of {{ $labels.job }} doesn't answer."
          description: "Start it again. It has no data of its own to recover."

      - alert: BatonReplicaUnhealthy
        expr: max by (job) (baton_replicas - baton_replicas_healthy and on (job, instance, source) baton_leader == 1) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "ClickHouse replicas of {{ $labels.job }} can't take inserts: {{ $value }}."
          description: "The status gives the reason for each."

      - alert: BatonReplicaBehind
        expr: max by (job) (baton_replica_lag_seconds and on (job, instance, source) baton_leader == 1) > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A ClickHouse replica of {{ $labels.job }} is {{ $value | humanizeDuration }} behind the others."
          description: "Its readers see old rows. The status tells which it is; see its system.replication_queue."

      - alert: BatonLeaderFlapping
        expr: changes((max by (job, source) (baton_epoch))[30m:15s]) > 5
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }}{{ with $labels.source }}:{{ . }}{{ end }} has changed its leader {{ $value }} times in 30 minutes."
          description: "\"baton history\" says why."

      - alert: BatonNotice
        expr: |
          max by (job, source, code) (baton_problem{code=~"KEEPER_UNREACHABLE|DUPLICATE_NODE_ID|DUPLICATE_ADDRESS|SETTINGS_DIFFER|COPY_FAILING|COPY_REPEATING|ROWS_DIFFER|REPLICA_LACKS_TABLE|REPLICA_LACKS_VIEW|REPLICA_UNHEALTHY|VIEW_OUTDATED|VIEW_CANNOT_DEDUPLICATE|REPLAY_ABANDONED|SHARDS_DIFFER|NO_TABLES"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }}{{ with $labels.source }}:{{ . }}{{ end }} reports {{ $labels.code }}."
          description: "The status page and \"baton status\" give the fix."
