apiVersion: v1
kind: Service
metadata:
  {{- include "wavegate.metadata" (list .) | nindent 2 }}
spec:
  selector:
    {{- include "wavegate.selectorLabels" . | nindent 4 }}
  ports:
    - {name: https-webhook, port: {{ .Values.webhook.port }}, targetPort: webhook}
    - {name: http-ops, port: {{ .Values.opsPort }}, targetPort: ops}
