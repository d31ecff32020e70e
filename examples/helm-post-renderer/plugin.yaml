# Helm 4 takes a post-renderer only as a plugin:
#   helm plugin install examples/helm-post-renderer
#   helm template shop ./chart --post-renderer wavegate
apiVersion: v1
type: postrenderer/v1
name: wavegate
version: 0.1.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: wavegate
      args: [fix, "-"]
