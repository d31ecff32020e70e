# Read by the plugin server, not by Kubernetes. It has no `discover`, so an Application opts in by name.
apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: wavegate
spec:
  generate:
    command: [sh, /home/argocd/cmp-server/config/generate.sh]
  parameters:
    static:
      - name: recurse
        title: Read subfolders (plain manifests)
        itemType: boolean
        string: "false"
      - name: release-name
        title: Release name (Helm); by default the Application's
      - name: value-files
        title: Values files in the repository (Helm)
        collectionType: array
      - name: values
        title: Values as YAML, which override the files (Helm)
