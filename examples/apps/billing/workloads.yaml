apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: billing
  annotations:
    argocd.argoproj.io/sync-wave: "0"
data:
  LOG_LEVEL: info
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  namespace: billing
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
    spec:
      containers:
        - name: api
          image: registry.example.com/billing/api:1.0
          envFrom:
            - configMapRef: {name: settings}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: invoices
  namespace: billing
  annotations:
    argocd.argoproj.io/sync-wave: "2"
    wavegate.io/depends-on: Deployment/api
spec:
  selector:
    matchLabels: {app: invoices}
  template:
    metadata:
      labels: {app: invoices}
    spec:
      containers:
        - name: invoices
          image: registry.example.com/billing/invoices:1.0
