# Applications in production projects heal themselves, retry within bounds, and never replace objects.
apiVersion: wavegate.io/v1alpha1
kind: WavePolicy
metadata:
  name: production-sync
spec:
  match:
    projects: ["prod-*"]
  rules:
    sync-option: Deny
    sync-standard:
      action: Deny
      automated: true
      selfHeal: true
      minRetries: 2
      maxRetries: 10
      requireOptions: [PruneLast=true]
      forbidOptions: [Replace=true, Force=true, Validate=false]
