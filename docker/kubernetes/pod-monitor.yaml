apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: charge
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: charge}
  podMetricsEndpoints:
    - port: http
      interval: 15s
      relabelings:
        # The rule for a missing worker looks for this job.
        - {targetLabel: job, replacement: penstock}
