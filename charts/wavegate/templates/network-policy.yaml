{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "wavegate.metadata" (list .) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "wavegate.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    {{- range $port, $peers := dict "webhook" .Values.networkPolicy.webhookFrom "ops" .Values.networkPolicy.metricsFrom }}
    - ports: [{protocol: TCP, port: {{ $port }}}]
      {{- with $peers }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- end }}
{{- end }}
