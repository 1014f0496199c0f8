apiVersion: v2
name: baton
description: Highly available, exactly-once replication from MySQL to ClickHouse
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
