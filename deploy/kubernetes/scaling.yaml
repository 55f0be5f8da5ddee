# KEDA starts pools as a queue deepens, and stops them all once it is idle.
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: actiond
spec:
  secretTargetRef:
    - { parameter: token, name: actiond, key: api-key }
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: pool
spec:
  scaleTargetRef: { name: pool }
  minReplicaCount: 0
  maxReplicaCount: 10
  pollingInterval: 5
  cooldownPeriod: 300
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # Kubernetes cannot tell a busy pool from an idle one, so it may remove neither.
        # KEDA itself goes to zero, once both triggers have read 0 for the cooldown.
        scaleDown: { selectPolicy: Disabled }
  # Each valueLocation is GJSON for "this figure, or else the number after the !".
  triggers:
    - type: metrics-api
      authenticationRef: { name: actiond }
      metadata:
        url: http://actiond.actiond.svc:8000/queues
        authMode: bearer
        # A type that is not registered reads 1, which starts a pool to register it.
        valueLocation: '[#(name=="ImageProcessingAction").waiting,!1].0'
        targetValue: "20" # waiting actions for each pool
    - type: metrics-api
      authenticationRef: { name: actiond }
      metadata:
        url: http://actiond.actiond.svc:8000/queues
        authMode: bearer
        valueLocation: '[#(name=="ImageProcessingAction").active,!0].0'
        targetValue: "20" # more than a pool runs, so this keeps pools and adds none
