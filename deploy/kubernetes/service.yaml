# Headless: gRPC keeps its connections, so one cluster address would pin each client to one pod. This name resolves
# to every ready pod, and signspot's client spreads its calls over them.
apiVersion: v1
kind: Service
metadata:
  name: signspot
spec:
  clusterIP: None
  selector: {app: signspot}
  ports:
    - {name: http, port: 8000, targetPort: http}
    - {name: grpc, port: 8001, targetPort: grpc, appProtocol: kubernetes.io/h2c}
---
# signspot has no authentication of its own, so only pods labelled as its clients may call it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: signspot
spec:
  podSelector:
    matchLabels: {app: signspot}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {signspot-client: "true"}
      ports: [{port: http}, {port: grpc}]
    - ports: [{port: metrics}]
