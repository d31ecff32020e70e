{{- define "wavegate.name" -}}
{{ contains "wavegate" .Release.Name | ternary .Release.Name (printf "%s-wavegate" .Release.Name) | trunc 50 | trimSuffix "-" }}
{{- end }}

{{- /* A namespace holds one release. Argo CD 2 overwrites app.kubernetes.io/instance, so that is left out. */}}
{{- define "wavegate.selectorLabels" -}}
app.kubernetes.io/name: wavegate
{{- end }}

{{- define "wavegate.labels" -}}
{{ include "wavegate.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{- /* The name, namespace and labels of a namespaced object. Takes the root, then a suffix and labels if any. */}}
{{- define "wavegate.metadata" -}}
{{- $root := first . }}
{{- $suffix := rest . | first | default "" -}}
name: {{ include "wavegate.name" $root }}{{ $suffix }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "wavegate.labels" $root | nindent 2 }}
  {{- with rest . | rest | first }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{- define "wavegate.image" -}}
{{- with .Values.image }}
{{- .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end }}
{{- end }}

{{- define "wavegate.certSecret" -}}
{{ eq .Values.certificates.source "secret" | ternary .Values.certificates.secretName (printf "%s-tls" (include "wavegate.name" .)) }}
{{- end }}

{{- define "wavegate.excludedNamespaces" -}}
{{ concat (list "kube-system" .Release.Namespace) .Values.webhook.excludeNamespaces | uniq | toJson }}
{{- end }}

{{- /* The apiGroups and resources of one entry in a `kinds` value. Takes the key and the value. */}}
{{- define "wavegate.resource" -}}
apiGroups: [{{ first . | splitList "." | rest | join "." | quote }}]
resources: [{{ last . | quote }}]
{{- end }}

{{- /* What every webhook entry has. Takes root, path, timeout, and whether it was asked to fail closed. */}}
{{- define "wavegate.webhook" -}}
{{- $values := .root.Values -}}
admissionReviewVersions: [v1]
sideEffects: NoneOnDryRun
failurePolicy: {{ if and .failClosed (eq $values.mode "Enforce") }}Fail{{ else }}Ignore{{ end }}
timeoutSeconds: {{ .timeout | default $values.webhook.timeoutSeconds }}
clientConfig:
  service:
    name: {{ include "wavegate.name" .root }}
    namespace: {{ .root.Release.Namespace | quote }}
    port: {{ $values.webhook.port }}
    path: {{ .path }}
  {{- if eq $values.certificates.source "secret" }}
  caBundle: {{ b64enc $values.certificates.caBundle }}
  {{- end }}
{{- end }}

{{- define "wavegate.webhookMetadata" -}}
name: {{ include "wavegate.name" . }}
labels:
  {{- include "wavegate.labels" . | nindent 2 }}
{{- if eq .Values.certificates.source "cert-manager" }}
annotations:
  cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ include "wavegate.name" . }}
{{- end }}
{{- end }}

{{- define "wavegate.namespaceSelector" -}}
namespaceSelector:
  matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values: {{ include "wavegate.excludedNamespaces" . }}
{{- end }}
