global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: shop
    authorization: {credentials: local-token}
    static_configs:
      - targets: ["baton-1:7480", "baton-2:7480", "baton-3:7480"]
