apiVersion: apps/v1
kind: Deployment
metadata:
  name: signspot
spec:
  # No `replicas`: autoscaler.yaml sets them, from 2 up.
  selector:
    matchLabels: {app: signspot}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app: signspot}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8002"
    spec:
      automountServiceAccountToken: false
      shareProcessNamespace: true # so that the pause process reaps what a restart of Triton leaves
      terminationGracePeriodSeconds: 90 # 5 to leave the service, up to 60 to drain, up to 15 to stop
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: signspot
          image: signspot:0.1.0 # push it to your registry, and name it here
          ports:
            - {name: http, containerPort: 8000}
            - {name: grpc, containerPort: 8001}
            - {name: metrics, containerPort: 8002}
          resources:
            requests: {cpu: "16", memory: 32Gi}
            limits: {memory: 32Gi, nvidia.com/gpu: "1"}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          startupProbe: # the first start builds the engines
            httpGet: {path: /v2/health/ready, port: http}
            periodSeconds: 5
            failureThreshold: 360
          readinessProbe:
            httpGet: {path: /v2/health/ready, port: http}
            periodSeconds: 2
            failureThreshold: 1
          livenessProbe: # patient, since the ports are closed while the supervisor replaces Triton
            httpGet: {path: /v2/health/live, port: http}
            periodSeconds: 10
            failureThreshold: 18
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
          volumeMounts:
            - {name: shared-memory, mountPath: /dev/shm}
            - {name: engines, mountPath: /models}
      volumes:
        - name: shared-memory
          emptyDir: {medium: Memory, sizeLimit: 4Gi}
        - name: engines # a ReadWriteMany claim here spares new pods the build
          emptyDir: {}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: signspot
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: signspot}
