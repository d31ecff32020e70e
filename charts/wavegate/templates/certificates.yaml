{{- $name := include "wavegate.name" . }}
{{- if eq .Values.certificates.source "self-managed" }}
{{- /* The server fills it. A key made here would differ at each render, and so never be in sync. */}}
apiVersion: v1
kind: Secret
metadata:
  {{- include "wavegate.metadata" (list . "-tls") | nindent 2 }}
{{- else if eq .Values.certificates.source "cert-manager" }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "wavegate.metadata" (list .) | nindent 2 }}
spec:
  secretName: {{ include "wavegate.certSecret" . }}
  dnsNames: [{{ $name }}.{{ .Release.Namespace }}.svc]
  privateKey: {algorithm: ECDSA, rotationPolicy: Always}
  issuerRef:
    {{- .Values.certificates.issuerRef | default (dict "kind" "Issuer" "name" (printf "%s-ca" $name)) | toYaml | nindent 4 }}
{{- if not .Values.certificates.issuerRef }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "wavegate.metadata" (list . "-ca") | nindent 2 }}
spec:
  ca: {secretName: {{ $name }}-ca}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "wavegate.metadata" (list . "-ca") | nindent 2 }}
spec:
  isCA: true
  commonName: {{ $name }}-ca
  secretName: {{ $name }}-ca
  duration: 87600h0m0s
  # A renewed CA keeps its key, so it still vouches for the certificate that replicas present.
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef: {kind: Issuer, name: {{ $name }}-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "wavegate.metadata" (list . "-self-signed") | nindent 2 }}
spec:
  selfSigned: {}
{{- end }}
{{- end }}
