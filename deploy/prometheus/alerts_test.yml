# promtool test rules alerts_test.yml
rule_files: [alerts.yml]
tests:
  - name: a healthy cluster is quiet, through a failover and whatever a follower sees
    interval: 1m
    input_series:
      - {series: 'baton_leader{job="shop", instance="a"}', values: 1x9 0x10}
      - {series: 'baton_leader{job="shop", instance="b"}', values: 0x9 1x10}
      - {series: 'baton_epoch{job="shop", instance="b"}', values: 1x9 2x10}
      - {series: 'baton_lag_seconds{job="shop", instance="a"}', values: 0x9 900x10}
      - {series: 'baton_lag_seconds{job="shop", instance="b"}', values: 0x20}
      - {series: 'baton_nodes_ready{job="shop", instance="b"}', values: 2x20}
      - {series: 'baton_replicas{job="shop", instance="b"}', values: 3x20}
      - {series: 'baton_replicas_healthy{job="shop", instance="b"}', values: 3x20}
      - {series: 'baton_state{job="shop", instance="b", state="WAITING"}', values: 0x20}
      - {series: 'baton_tables{job="shop", instance="b", state="HALTED"}', values: 0x20}
      - {series: 'baton_problem{job="shop", instance="b", code="VALUE_ADJUSTED", severity="NOTICE"}', values: 1x20}
      - {series: 'up{job="other", instance="x"}', values: 0x20}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 20m, exp_samples: []}

  - name: each trouble has its alert
    interval: 1m
    input_series:
      - {series: 'baton_leader{job="shop", instance="a"}', values: 1x20}
      - {series: 'baton_leader{job="shop", instance="b"}', values: 0 stale}
      - {series: 'up{job="shop", instance="b"}', values: 1 0x20}
      - {series: 'baton_epoch{job="shop", instance="a"}', values: 1+1x20}
      - {series: 'baton_lag_seconds{job="shop", instance="a"}', values: 0+60x20}
      - {series: 'baton_table_lag_seconds{job="shop", instance="a"}', values: 0+120x20}
      - {series: 'baton_nodes_ready{job="shop", instance="a"}', values: 1x20}
      - {series: 'baton_replicas{job="shop", instance="a"}', values: 3x20}
      - {series: 'baton_replicas_healthy{job="shop", instance="a"}', values: 2x20}
      - {series: 'baton_replica_lag_seconds{job="shop", instance="a"}', values: 0+60x20}
      - {series: 'baton_state{job="shop", instance="a", state="WAITING"}', values: 1x20}
      - {series: 'baton_tables{job="shop", instance="a", state="HALTED"}', values: 2x20}
      - {series: 'baton_problem{job="shop", instance="a", code="BINLOG_PURGED", severity="HALTED"}', values: 1x20}
      - {series: 'baton_problem{job="shop", instance="a", code="BINLOG_RETENTION", severity="NOTICE"}', values: 1x20}
      - {series: 'baton_problem{job="shop", instance="a", code="SETTINGS_DIFFER", severity="NOTICE"}', values: 1x20}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="BatonHalted"}', value: 1}
          - {labels: '{alertname="BatonTableHalted"}', value: 1}
          - {labels: '{alertname="BatonBinlogRunningOut"}', value: 1}
          - {labels: '{alertname="BatonWaiting"}', value: 1}
          - {labels: '{alertname="BatonLagging"}', value: 1}
          - {labels: '{alertname="BatonTableBehind"}', value: 1}
          - {labels: '{alertname="BatonNoStandby"}', value: 1}
          - {labels: '{alertname="BatonNodeDown"}', value: 1}
          - {labels: '{alertname="BatonReplicaUnhealthy"}', value: 1}
          - {labels: '{alertname="BatonReplicaBehind"}', value: 1}
          - {labels: '{alertname="BatonLeaderFlapping"}', value: 1}
          - {labels: '{alertname="BatonNotice"}', value: 1}
    alert_rule_test:
      - alertname: BatonLagging
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: shop, severity: warning}
            exp_annotations:
              summary: shop is 20m 0s behind MySQL.
              description: The status tells whether it is paused or waits, and otherwise which stage limits it.

  - name: a halted stream is one alert, though it halts every table
    interval: 1m
    input_series:
      - {series: 'baton_leader{job="shop", instance="a"}', values: 1x10}
      - {series: 'baton_state{job="shop", instance="a", state="HALTED"}', values: 1x10}
      - {series: 'baton_tables{job="shop", instance="a", state="HALTED"}', values: 9x10}
      - {series: 'baton_problem{job="shop", instance="a", code="BINLOG_PURGED", severity="HALTED"}', values: 1x10}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS)
        eval_time: 10m
        exp_samples: [{labels: '{alertname="BatonHalted"}', value: 1}]

  - name: a cluster lacks a leader also when all its nodes are gone, and another's doesn't count
    interval: 1m
    input_series:
      - {series: 'baton_leader{job="gone", instance="a"}', values: 1 stale}
      - {series: 'baton_leader{job="headless", instance="b"}', values: 0x10 stale}
      - {series: 'baton_leader{job="well", instance="c"}', values: 1x10 stale}
    promql_expr_test:
      - expr: count by (alertname, job) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="BatonNoLeader", job="gone"}', value: 1}
          - {labels: '{alertname="BatonNoLeader", job="headless"}', value: 1}
      - expr: count(ALERTS{alertname="BatonNotScraped", alertstate="firing"})
        eval_time: 20m
        exp_samples: [{labels: '{}', value: 1}]

  - name: each source is judged by its own leader, and one that was removed is not missed
    interval: 1m
    input_series:
      - {series: 'baton_leader{job="shop", instance="a", source="eu"}', values: 1x10}
      - {series: 'baton_leader{job="shop", instance="b", source="eu"}', values: 0x10}
      - {series: 'baton_leader{job="shop", instance="a", source="us"}', values: 0x10}
      - {series: 'baton_leader{job="shop", instance="b", source="us"}', values: 1x10}
      - {series: 'baton_leader{job="shop", instance="a", source="asia"}', values: 0x10}
      - {series: 'baton_leader{job="shop", instance="a", source="removed"}', values: 1 stale}
      - {series: 'baton_lag_seconds{job="shop", instance="a", source="eu"}', values: 0x10}
      - {series: 'baton_lag_seconds{job="shop", instance="b", source="eu"}', values: 900x10}
      - {series: 'baton_lag_seconds{job="shop", instance="b", source="us"}', values: 120x10}
    promql_expr_test:
      - expr: count by (alertname, source) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="BatonNoLeader", source="asia"}', value: 1}
          - {labels: '{alertname="BatonLagging", source="us"}', value: 1}
    alert_rule_test:
      - alertname: BatonLagging
        eval_time: 10m
        exp_alerts:
          - exp_labels: {job: shop, source: us, severity: warning}
            exp_annotations:
              summary: shop:us is 2m 0s behind MySQL.
              description: The status tells whether it is paused or waits, and otherwise which stage limits it.
