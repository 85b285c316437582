# Prometheus alert rules, for a job named "drover". docs/operating/troubleshooting.md says what to do for each.
groups:
  - name: drover
    rules:
      - alert: DroverDown
        expr: up{job="drover"} == 0
        for: 2m
        labels: { severity: critical }
        annotations: { summary: "A Drover service does not answer." }
      - alert: DroverLostKafka
        expr: drover_problem{code="not_ready"} == 1
        for: 1m
        labels: { severity: critical }
        annotations: { summary: "A gateway has lost touch with Kafka." }
      - alert: DroverUpgradeRequired
        expr: drover_problem{code="upgrade_required"} == 1
        labels: { severity: critical }
        annotations: { summary: "A gateway has met a record of a later release." }
      - alert: DroverNoWorkers
        expr: max(drover_workers) == 0
        for: 2m
        labels: { severity: critical }
        annotations: { summary: "No worker takes sessions." }
      - alert: DroverDiskFull
        expr: drover_problem{code="disk_full"} == 1
        labels: { severity: critical }
        annotations: { summary: "A gateway refuses new work for lack of space." }
      - alert: DroverDiskFilling
        expr: predict_linear(drover_disk_free_bytes[1h], 6 * 3600) < 0
        for: 30m
        labels: { severity: warning }
        annotations: { summary: "A gateway's disk will be full within six hours." }
      - alert: DroverBlobStoreFailing
        expr: drover_problem{code="blob_store_error"} == 1
        for: 3m
        labels: { severity: critical }
        annotations: { summary: "A gateway cannot write to the blob store." }
      - alert: DroverBlobStoreMismatch
        expr: drover_problem{code="blob_store_mismatch"} == 1
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "The gateways and workers do not share one blob store." }
      - alert: DroverHistoryMissing
        expr: drover_problem{code="history_missing"} == 1
        labels: { severity: critical }
        annotations: { summary: "A stretch of sealed history is missing or damaged." }
      - alert: DroverWrongKeyset
        expr: drover_problem{code="keyset_mismatch"} == 1
        labels: { severity: critical }
        annotations: { summary: "A gateway cannot open the stored secrets or webhooks." }
      - alert: DroverAuditIncomplete
        expr: drover_problem{code="audit_incomplete"} == 1
        labels: { severity: warning }
        annotations: { summary: "Entries of the audit trail are only in a gateway's log." }
      - alert: DroverInternalError
        expr: drover_problem{code="internal_error"} == 1
        labels: { severity: warning }
        annotations: { summary: "A part of a gateway has failed unexpectedly for some sessions." }
      - alert: DroverSessionsWaiting
        expr: max(drover_longest_wait_seconds) > 300
        labels: { severity: warning }
        annotations: { summary: "A session has waited five minutes for a worker." }
      - alert: DroverWebhookFailing
        expr: max(drover_webhook_longest_wait_seconds) > 900
        for: 1m
        labels: { severity: warning }
        annotations: { summary: "A webhook's message has not been taken for a quarter of an hour." }
      - alert: DroverGatewayLagging
        expr: drover_lag_records > 10000
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "A gateway reads the log more slowly than it grows." }
      - alert: DroverFailovers
        expr: sum(increase(drover_failovers_total[15m])) > 0
        labels: { severity: warning }
        annotations: { summary: "Sessions have lost their worker." }
      - alert: DroverTurnsFailing
        expr: >-
          sum by (agent) (increase(drover_turns_total{status="failed"}[15m])) > 5
          and sum by (agent) (rate(drover_turns_total{status="failed"}[15m]))
          / sum by (agent) (rate(drover_turns_total[15m])) > 0.25
        labels: { severity: warning }
        annotations: { summary: "Over a quarter of an agent's turns fail." }
      - alert: DroverClientsBehind
        expr: drover_clients_behind > 100
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "Many clients read more slowly than their sessions write." }
