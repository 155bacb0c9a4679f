# For compose. Any other Prometheus needs only alerts.yml, and a job named windfall.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

alerting:
  alertmanagers:
    - static_configs: [{targets: ["alertmanager:9093"]}]

scrape_configs:
  - job_name: windfall
    # Not found through DNS, where a stopped container would vanish rather than be down.
    static_configs:
      - targets:
          - credit:9464
          - redpacket:9464
          - strategy:9464
          - activity:9464
          - rebate:9464
          - award:9464
          - query:9464
          # Add gateway:9464 if you run the gateway.
