# This application syncs, but not in the order that its author meant.
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: search
  annotations:
    argocd.argoproj.io/sync-wave: "1"
data:
  LOG_LEVEL: info
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: index
  namespace: search
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  selector:
    matchLabels: {app: index}
  template:
    metadata:
      labels: {app: index}
    spec:
      containers:
        - name: index
          image: registry.example.com/search/index:1.0
          envFrom:
            - configMapRef: {name: settings}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: query
  namespace: search
  annotations:
    argocd.argoproj.io/syncwave: "2"
spec:
  selector:
    matchLabels: {app: query}
  template:
    metadata:
      labels: {app: query}
    spec:
      containers:
        - name: query
          image: registry.example.com/search/query:1.0
