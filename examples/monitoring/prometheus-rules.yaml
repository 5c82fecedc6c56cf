# Alert rules for Prometheus. Scrape /metrics of every Assay worker under the job name "assay".
groups:
  - name: assay-monitors
    rules:
      - alert: AssayMonitorDown
        expr: avg by (monitor) (assay_monitor_up) < 0.5
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.monitor }} fails its checks from most locations."
      - alert: AssayMonitorSlow
        expr: min by (monitor) (avg_over_time(assay_monitor_latency_seconds[10m])) > 2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.monitor }} takes {{ $value | humanizeDuration }} to answer."
      - alert: AssayCertificateExpiresSoon
        expr: min by (monitor) (assay_monitor_certificate_expiry_timestamp_seconds) - time() < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: "The certificate of {{ $labels.monitor }} expires in {{ $value | humanizeDuration }}."
      - alert: AssayChecksMissed
        expr: sum by (location) (increase(assay_monitor_checks_total{result="missed"}[15m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Checks are being missed: the worker is cut off or overloaded, or a check outlasts its interval."
  - name: assay-itself
    rules:
      - alert: AssayDown
        expr: up{job="assay"} == 0 or assay_clickhouse_up == 0 or assay_redis_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Assay at {{ $labels.instance }} is down, or cannot reach ClickHouse or Redis."
      - alert: AssayNoticesStuck
        expr: assay_alert_outbox_notices > 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.target }} target of the alert {{ $labels.alert }} does not accept its notices."
      - alert: AssayFiguresOld
        expr: assay_snapshot_age_seconds > 120
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Assay's figures are {{ $value | humanizeDuration }} old."
