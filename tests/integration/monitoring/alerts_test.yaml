# For `promtool test rules`. Each rule gets series that must fire it, and near ones that must not.
rule_files: [../../../config/alerts.yaml]
evaluation_interval: 1m

tests:
  - name: a stuck partition fires through a change of cause; a paused or briefly stuck one does not
    interval: 1m
    input_series:
      - series: penstock_partition_state{pipeline="p",topic="t",partition="0",state="failing_record"}
        values: 1x2 stale
      - series: penstock_partition_state{pipeline="p",topic="t",partition="0",state="hung_call"}
        values: _x3 1x10
      - series: penstock_partition_state{pipeline="p",topic="t",partition="1",state="paused"}
        values: 1x10
      - series: penstock_partition_state{pipeline="p",topic="t",partition="2",state="hung_call"}
        values: _x4 1x10
    alert_rule_test:
      - eval_time: 6m
        alertname: PenstockPartitionStuck
        exp_alerts:
          - exp_labels: {severity: critical, pipeline: p, topic: t, partition: "0"}
            exp_annotations: {summary: t/0 is stuck; penstock status says why}

  - name: a backlog fires if it is large and growing
    interval: 1m
    input_series:
      - {series: 'penstock_partition_backlog_records{pipeline="growing"}', values: 20000+500x30}
      - {series: 'penstock_partition_backlog_records{pipeline="shrinking"}', values: 90000-500x30}
      - {series: 'penstock_partition_backlog_records{pipeline="small"}', values: 0+5x30}
    alert_rule_test:
      - eval_time: 25m
        alertname: PenstockBacklogGrowing
        exp_alerts:
          - exp_labels: {severity: warning, pipeline: growing}
            exp_annotations: {summary: growing is falling behind}

  - name: commits fire if most fail
    interval: 1m
    input_series:
      - {series: 'penstock_commits_total{pipeline="p",instance="a",result="ok"}', values: 9x10}
      - {series: 'penstock_commits_total{pipeline="p",instance="a",result="failed"}', values: 0+9x10}
      - {series: 'penstock_commits_total{pipeline="p",instance="b",result="ok"}', values: 0+60x10}
      - {series: 'penstock_commits_total{pipeline="p",instance="b",result="failed"}', values: 0+1x10}
    alert_rule_test:
      - eval_time: 8m
        alertname: PenstockCommitsFailing
        exp_alerts:
          - exp_labels: {severity: critical, pipeline: p, instance: a}
            exp_annotations: {summary: p cannot commit on a}

  - name: lasting trouble with the brokers fires, and a broker's restart does not
    interval: 1m
    input_series:
      - {series: 'penstock_consumer_troubles{pipeline="p",state="fetch_failing"}', values: 1x10}
      - {series: 'penstock_consumer_troubles{pipeline="q",state="fetch_failing"}', values: 0x5 1x4}
    alert_rule_test:
      - eval_time: 8m
        alertname: PenstockCannotRead
        exp_alerts:
          - exp_labels: {severity: critical, pipeline: p, state: fetch_failing}
            exp_annotations: {summary: p has trouble reading from Kafka}

  - name: dead letters fire while they are recent, even if the first scrape already had them
    interval: 1m
    input_series:
      - {series: 'penstock_dead_letters_total{pipeline="later",result="ok"}', values: 0x25 1x10}
      - {series: 'penstock_dead_letters_total{pipeline="new",result="ok"}', values: _x25 3x10}
      - {series: 'penstock_dead_letters_total{pipeline="old",result="ok"}', values: 3x35}
    alert_rule_test:
      - eval_time: 30m
        alertname: PenstockDeadLetters
        exp_alerts:
          - exp_labels: {severity: warning, pipeline: later}
            exp_annotations: {summary: later has written dead letters}
          - exp_labels: {severity: warning, pipeline: new}
            exp_annotations: {summary: new has written dead letters}

  - name: a loss found at start-up fires for an hour
    interval: 1m
    input_series:
      - {series: 'penstock_records_lost_to_retention_total{pipeline="p",topic="t"}', values: 40x70}
      - {series: 'penstock_records_lost_to_retention_total{pipeline="p",topic="u"}', values: 0x70}
    alert_rule_test:
      - eval_time: 2m
        alertname: PenstockRecordsLostToRetention
        exp_alerts:
          - exp_labels: {severity: critical, pipeline: p, topic: t}
            exp_annotations: {summary: Records of t were deleted before they were read}
      - {eval_time: 65m, alertname: PenstockRecordsLostToRetention}

  - name: a loop of rebalances fires, and a rolling restart does not
    interval: 1m
    input_series:
      - {series: 'penstock_rebalances_total{pipeline="loop",kind="assigned"}', values: 0+2x30}
      - {series: 'penstock_rebalances_total{pipeline="roll",kind="assigned"}', values: 0+4x4 16x25}
    alert_rule_test:
      - eval_time: 20m
        alertname: PenstockRebalanceLoop
        exp_alerts:
          - exp_labels: {severity: warning, pipeline: loop}
            exp_annotations: {summary: The group of loop keeps rebalancing}

  - name: a worker that is down fires, and so does having none
    interval: 1m
    input_series:
      - {series: 'up{job="penstock",instance="a"}', values: 1x2 0x7 stale}
      - {series: 'up{job="penstock",instance="b"}', values: 1x10 stale}
    alert_rule_test:
      - {eval_time: 4m, alertname: PenstockWorkerMissing}
      - eval_time: 8m
        alertname: PenstockWorkerMissing
        exp_alerts:
          - exp_labels: {severity: critical, job: penstock, instance: a}
            exp_annotations: {summary: "A worker cannot be scraped, or there is none"}
      - eval_time: 16m
        alertname: PenstockWorkerMissing
        exp_alerts:
          - exp_labels: {severity: critical, job: penstock}
            exp_annotations: {summary: "A worker cannot be scraped, or there is none"}

  - name: a pipeline fires if its last worker goes, but not if another takes over
    interval: 1m
    input_series:
      - {series: 'penstock_build_info{pipeline="gone",instance="a"}', values: 1x2 stale}
      - {series: 'penstock_build_info{pipeline="moved",instance="b"}', values: 1x2 stale}
      - {series: 'penstock_build_info{pipeline="moved",instance="c"}', values: _x3 1x10}
    alert_rule_test:
      - eval_time: 8m
        alertname: PenstockPipelineMissing
        exp_alerts:
          - exp_labels: {severity: critical, pipeline: gone}
            exp_annotations: {summary: No worker runs gone}
