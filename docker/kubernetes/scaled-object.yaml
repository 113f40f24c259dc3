apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: charge
spec:
  scaleTargetRef: {name: charge}
  minReplicaCount: 1  # Never 0: the workers report the backlog themselves.
  maxReplicaCount: 6  # No more than the topic has partitions.
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # Each change is a rebalance.
        scaleUp: {stabilizationWindowSeconds: 60}
        scaleDown: {stabilizationWindowSeconds: 600}
  triggers:
    # Not lag, which one poison record inflates for ever: the unfinished records, of those
    # partitions that more replicas could speed up.
    - type: prometheus
      metadata:
        serverAddress: http://prometheus-operated.monitoring:9090
        threshold: "10000"
        query: >-
          sum(penstock_partition_backlog_records{pipeline="charge"}
            and ignoring (state)
            penstock_partition_state{state=~"flowing|low_concurrency|window_full|awaiting_fetch"})
          or vector(0)
