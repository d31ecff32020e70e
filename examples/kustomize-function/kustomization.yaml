# kustomize build --enable-alpha-plugins --enable-exec examples/kustomize-function
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - jobs.yaml
transformers:
  - waves.yaml
