apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-repo-server
spec:
  template:
    spec:
      initContainers:
        # wavegate's image has no helm or kustomize. Argo CD's own render as Argo CD does.
        - name: wavegate-tools
          image: argocd # kustomization.yaml replaces this with the image of the repo server.
          command: [cp, /usr/local/bin/helm, /usr/local/bin/kustomize, /tools/]
          securityContext: &restricted
            runAsNonRoot: true
            runAsUser: 999 # The repo server's user, which must be able to open the plugin's socket.
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: wavegate-tools, mountPath: /tools}
      containers:
        - name: wavegate
          image: wavegate
          command: [/var/run/argocd/argocd-cmp-server]
          env:
            - {name: PATH, value: "/tools:/opt/wavegate/bin:/usr/local/bin:/usr/bin:/bin"}
            - {name: HOME, value: /tmp}
          securityContext: *restricted
          volumeMounts:
            - {name: var-files, mountPath: /var/run/argocd}
            - {name: plugins, mountPath: /home/argocd/cmp-server/plugins}
            - {name: wavegate-plugin, mountPath: /home/argocd/cmp-server/config, readOnly: true}
            - {name: wavegate-tools, mountPath: /tools, readOnly: true}
            # Not the repo server's own /tmp, which holds every repository.
            - {name: wavegate-tmp, mountPath: /tmp}
      volumes:
        - {name: wavegate-plugin, configMap: {name: wavegate-plugin}}
        - {name: wavegate-tools, emptyDir: {}}
        - {name: wavegate-tmp, emptyDir: {}}
