#!/bin/sh
# Issues a certificate for the webhook's Service, under the CA in FOLDER or else a new one.
set -eu
[ $# -eq 3 ] || { echo "usage: $0 SERVICE NAMESPACE FOLDER" >&2; exit 2; }

umask 077
mkdir -p "$3"
cd "$3"

new_certificate() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc "$@"
}

[ -f ca.key ] || new_certificate -keyout ca.key -out ca.crt -days 3650 -subj "/CN=wavegate CA" \
    -addext "keyUsage=critical,keyCertSign"

new_certificate -keyout tls.key -out tls.crt -days 365 -subj "/CN=wavegate" -CA ca.crt -CAkey ca.key \
    -addext "subjectAltName=DNS:$1.$2.svc" \
    -addext "basicConstraints=critical,CA:FALSE" \
    -addext "extendedKeyUsage=serverAuth"
