"""A certificate for localhost, so that the server starts with no set-up."""

from datetime import UTC, datetime
from pathlib import Path

from wavegate.certs.identity import Identity
from wavegate.certs.serving import CA_FILE, CERTIFICATE_FILE, KEY_FILE, CertificateError

HOSTS = ("localhost", "127.0.0.1", "::1")


def ensure_localhost(cert_dir: Path) -> None:
    """Write tls.crt, tls.key and ca.crt, unless the folder holds any of them: those are somebody's own."""
    try:
        if any((cert_dir / name).exists() for name in (CA_FILE, CERTIFICATE_FILE, KEY_FILE)):
            return
        identity = Identity.issue(HOSTS, datetime.now(UTC))
        cert_dir.mkdir(parents=True, exist_ok=True)
        (cert_dir / KEY_FILE).touch(mode=0o600)
        (cert_dir / KEY_FILE).write_bytes(identity.key)
        (cert_dir / CERTIFICATE_FILE).write_bytes(identity.certificate)
        (cert_dir / CA_FILE).write_bytes(identity.ca)
    except OSError as error:
        raise CertificateError(f"cannot write a certificate to {cert_dir}: {error.strerror}") from error
