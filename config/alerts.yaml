# Prometheus rules. docs/runbook.md has an entry under the name of each.
groups:
  - name: penstock
    rules:
      - alert: PenstockPartitionStuck
        # The state is left out of the labels, so that a change of cause does not reset the wait.
        expr: >-
          max by (job, pipeline, topic, partition) (penstock_partition_state{state!~
          "caught_up|flowing|draining|paused|rate_limited|low_concurrency|hot_key|window_full|slow_call|awaiting_fetch"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.topic }}/{{ $labels.partition }} is stuck; penstock status says why"

      - alert: PenstockBacklogGrowing
        expr: >-
          sum by (job, pipeline) (penstock_partition_backlog_records) > 10000
          and sum by (job, pipeline) (penstock_partition_backlog_records)
          > sum by (job, pipeline) (penstock_partition_backlog_records offset 5m)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }} is falling behind"

      - alert: PenstockCommitsFailing
        # A few fail in any rebalance, so this waits for more failures than successes.
        expr: >-
          rate(penstock_commits_total{result="failed"}[2m])
          > ignoring (result) rate(penstock_commits_total{result="ok"}[2m])
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.pipeline }} cannot commit on {{ $labels.instance }}"

      - alert: PenstockCannotRead
        # A worker that is cut off cannot see its backlog grow, so no other rule would fire.
        expr: penstock_consumer_troubles{state="fetch_failing"} > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.pipeline }} has trouble reading from Kafka"

      - alert: PenstockDeadLetters
        # In this rule and the next, the second half sees what was counted before the first scrape.
        expr: >-
          sum by (job, pipeline) (
            increase(penstock_dead_letters_total{result="ok"}[15m]) > 0
            or (penstock_dead_letters_total{result="ok"} > 0
              unless penstock_dead_letters_total offset 15m))
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }} has written dead letters"

      - alert: PenstockRecordsLostToRetention
        expr: >-
          sum by (job, pipeline, topic) (
            increase(penstock_records_lost_to_retention_total[1h]) > 0
            or (penstock_records_lost_to_retention_total > 0
              unless penstock_records_lost_to_retention_total offset 1h))
        labels: {severity: critical}
        annotations:
          summary: "Records of {{ $labels.topic }} were deleted before they were read"

      - alert: PenstockRebalanceLoop
        expr: >-
          max by (job, pipeline) (increase(penstock_rebalances_total{kind="assigned"}[10m])) > 6
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The group of {{ $labels.pipeline }} keeps rebalancing"

      - alert: PenstockWorkerMissing
        expr: up{job="penstock"} == 0 or absent(up{job="penstock"})
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "A worker cannot be scraped, or there is none"

      - alert: PenstockPipelineMissing
        expr: >-
          max by (job, pipeline) (max_over_time(penstock_build_info[6h]))
          unless max by (job, pipeline) (penstock_build_info)
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "No worker runs {{ $labels.pipeline }}"
