global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  - job_name: penstock
    # One address for each replica, so `--scale worker=3` needs no change here.
    dns_sd_configs:
      - {names: [worker], type: A, port: 9464, refresh_interval: 5s}
