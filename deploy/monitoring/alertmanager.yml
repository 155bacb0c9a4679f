route:
  receiver: ticket
  group_by: [alertname, service]
  repeat_interval: 12h
  routes:
    - matchers: [severity="page"]
      receiver: page
      repeat_interval: 1h

# Name the cause, and keep quiet about its effects.
inhibit_rules:
  - source_matchers: [alertname="WindfallCallsFailing"]
    target_matchers: [alertname="WindfallCallsSlow"]
    equal: [service]

# These send nothing until you give them somewhere to send it. Alerts still show on port 9093.
receivers:
  - name: page
    # pagerduty_configs: [{routing_key_file: /run/secrets/pagerduty}]
  - name: ticket
    # webhook_configs: [{url: "https://tickets.example.com/alerts"}]
