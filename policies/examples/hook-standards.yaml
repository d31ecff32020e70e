# Hooks are Jobs and what those Jobs need, run around a sync, and say when they are deleted.
apiVersion: wavegate.io/v1alpha1
kind: WavePolicy
metadata:
  name: hook-standards
spec:
  rules:
    hook-standard:
      action: Deny
      phases: [PreSync, Sync, PostSync, SyncFail]
      kinds: [Job, ConfigMap, Secret, ServiceAccount, Role, RoleBinding]
      requireDeletePolicy: true
    hook-rerun: Deny
    hook-recreates-state: Deny
