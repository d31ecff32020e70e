# The baseline as a dry run: it records what it would deny or inject, and changes nothing.
apiVersion: wavegate.io/v1alpha1
kind: WavePolicy
metadata:
  name: audit
spec:
  extends: baseline
  mode: Audit
