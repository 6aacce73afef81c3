# The web API and its page. It keeps no state and needs no GPU.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: signspot-web
spec:
  replicas: 2
  selector:
    matchLabels: {app: signspot-web}
  template:
    metadata:
      labels: {app: signspot-web, signspot-client: "true"}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 70 # 5 to leave the service, up to 60 to drain
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: web
          image: signspot:0.1.0 # as in deployment.yaml
          command: [signspot, web, --host, 0.0.0.0, --server, "signspot:8001"]
          ports:
            - {name: http, containerPort: 8080}
          resources:
            requests: {cpu: "1", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          readinessProbe: # not /health: while the servers are away, callers should get a 503 that says when to retry
            httpGet: {path: /, port: http}
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
---
apiVersion: v1
kind: Service
metadata:
  name: signspot-web
spec:
  selector: {app: signspot-web}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
# Or any pod could reach the servers through this one.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: signspot-web
spec:
  podSelector:
    matchLabels: {app: signspot-web}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {signspot-client: "true"}
      ports: [{port: http}]
