# Keep this equal to the policy that the webhook enforces.
apiVersion: wavegate.io/v1alpha1
kind: WavePolicy
metadata:
  name: plugin
spec:
  extends: baseline
