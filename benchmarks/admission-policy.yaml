# Three of the baseline's rules in CEL, which runs inside the API server.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: waves
spec:
  matchConstraints:
    resourceRules:
      - {operations: [CREATE, UPDATE], apiGroups: ["*"], apiVersions: ["*"], resources: ["*"]}
  variables:
    - name: wave
      expression: object.metadata.?annotations[?'argocd.argoproj.io/sync-wave'].orValue('0')
    - name: readable
      expression: variables.wave.matches('^[+-]?[0-9]{1,18}$')
    - name: hooks
      expression: object.metadata.?annotations[?'argocd.argoproj.io/hook'].orValue('Sync').split(',')
  validations:
    - message: wave-syntax
      expression: variables.readable
    - message: wave-range
      expression: "!variables.readable || int(variables.wave) >= -999 && int(variables.wave) <= 999"
    - message: hook-type
      expression: >-
        variables.hooks.all(hook,
        hook.trim() in ['PreSync', 'Sync', 'PostSync', 'SyncFail', 'PreDelete', 'PostDelete', 'Skip'])
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: waves
spec:
  policyName: waves
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: app-3}
