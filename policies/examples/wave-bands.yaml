# Gives each layer of an application its own band of waves, so that every team's numbers mean the same.
# Like the other examples it extends nothing: apply it beside a preset, and it only adds.
apiVersion: wavegate.io/v1alpha1
kind: WavePolicy
metadata:
  name: wave-bands
spec:
  rules:
    wave-band:
      action: Deny
      bands:
        - {kind: Namespace, max: -20}
        - {kind: CustomResourceDefinition, max: -10}
        - {kind: ServiceAccount, max: 0}
        - {kind: ConfigMap, max: 0}
        - {kind: Secret, max: 0}
        - {kind: Deployment, min: 0, max: 49}
        - {kind: Ingress, min: 50}
        # The last band that matches holds, so the narrow one comes last.
        - {kind: StatefulSet, labels: {tier: database}, min: -9, max: -1, required: true}
    same-wave-dependency:
      action: Deny
      pairs:
        - dependent: {kind: Deployment}
          needs: {kind: StatefulSet, labels: {tier: database}}
