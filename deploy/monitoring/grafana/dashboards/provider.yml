apiVersion: 1
providers:
  - name: windfall
    options: {path: /etc/grafana/provisioning/dashboards}
