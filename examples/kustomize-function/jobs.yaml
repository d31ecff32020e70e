apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: migrate
          image: registry.example.com/shop/migrate:1.0
---
apiVersion: batch/v1
kind: Job
metadata:
  name: seed
  annotations:
    wavegate.io/depends-on: Job/migrate
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: seed
          image: registry.example.com/shop/seed:1.0
