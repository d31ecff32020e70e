certificates:
  source: cert-manager
  # Without an issuerRef, the chart makes a CA for this release alone. An issuer of your own must fill
  # ca.crt in the Secret, as the CA and Vault issuers do and ACME does not.
  # issuerRef: {kind: ClusterIssuer, name: internal-ca}
