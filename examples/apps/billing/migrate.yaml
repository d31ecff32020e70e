# This application stalls: the hook runs before its ServiceAccount exists.
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  namespace: billing
  annotations:
    argocd.argoproj.io/hook: PreSync
spec:
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: migrator
      containers:
        - name: migrate
          image: registry.example.com/billing/migrate:1.0
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: migrator
  namespace: billing
