# Both the call of the function and the policy that it follows.
apiVersion: wavegate.io/v1alpha1
kind: WavePolicy
metadata:
  name: waves
  annotations:
    config.kubernetes.io/function: |
      exec:
        path: wavegate
        args: [fix, "-"]
spec:
  extends: baseline
