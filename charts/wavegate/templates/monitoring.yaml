{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "wavegate.metadata" (list . "" .Values.serviceMonitor.labels) | nindent 2 }}
spec:
  # The job is "wavegate" whatever the release is called.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "wavegate.selectorLabels" . | nindent 6 }}
  endpoints:
    - port: http-ops
      interval: {{ .Values.serviceMonitor.interval }}
{{- end }}
{{- if .Values.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "wavegate.metadata" (list . "" .Values.prometheusRule.labels) | nindent 2 }}
spec:
  {{- .Files.Get "files/alerts.yaml" | required "the chart lacks files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "wavegate.metadata" (list . "-dashboard" .Values.dashboard.labels) | nindent 2 }}
data:
  wavegate.json: |
    {{- .Files.Get "files/dashboard.json" | required "the chart lacks files/dashboard.json" | nindent 4 }}
{{- end }}
