# Scales on the time that a photo waits for a spotter. ../prometheus-adapter.yaml defines the metric.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: signspot
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: signspot}
  minReplicas: 2
  maxReplicas: 16
  metrics:
    - type: Pods
      pods:
        metric: {name: signspot_queue_seconds}
        target: {type: AverageValue, averageValue: 50m}
  behavior:
    # Queue time leaps once a pod is full, and a new pod takes minutes: add few at a time, and remove slowly.
    scaleUp:
      policies: [{type: Pods, value: 2, periodSeconds: 180}]
    scaleDown:
      stabilizationWindowSeconds: 900
      policies: [{type: Pods, value: 1, periodSeconds: 300}]
