# Example Prometheus alert rules. Every gateway reports the same queues, so each rule takes `max`.
groups:
  - name: actiond
    rules:
      - alert: ActiondDown
        expr: max(up{job="actiond"}) == 0 or absent(up{job="actiond"})
        for: 2m
        labels: {severity: page}
        annotations:
          summary: No gateway serves /metrics. Either they are down, or the broker or its store is.

      - alert: ActiondQueueHasNoWorker
        expr: >-
          max by (queue) (actiond_actions_waiting) > 0
          and max by (queue) (actiond_workers) == 0
          and max by (queue) (actiond_queue_paused) == 0
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.queue }} has waiting actions, and no pool serves it."

      - alert: ActiondWorkIsPilingUp
        expr: >-
          max by (queue) (actiond_oldest_waiting_seconds) > 600
          and max by (queue) (actiond_queue_paused) == 0
        for: 10m
        labels: {severity: warn}
        annotations:
          summary: "The oldest action of {{ $labels.queue }} has waited {{ $value | humanizeDuration }}."

      - alert: ActiondActionsAreFailing
        expr: >-
          max by (queue) (rate(actiond_actions_ended_total{status="failed"}[15m]))
          / sum by (queue) (max by (queue, status) (rate(actiond_actions_ended_total[15m]))) > 0.1
        for: 10m
        labels: {severity: warn}
        annotations:
          summary: "{{ $value | humanizePercentage }} of {{ $labels.queue }} fail."

      - alert: ActiondQueueLeftPaused
        expr: max by (queue) (actiond_queue_paused) == 1 and max by (queue) (actiond_actions_waiting) > 0
        for: 6h
        labels: {severity: warn}
        annotations:
          summary: "{{ $labels.queue }} has been paused for six hours, with actions waiting."
