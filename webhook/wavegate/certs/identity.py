"""Issues a serving certificate under a certificate authority of its own."""

import ipaddress
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Self

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

LIFETIME = timedelta(days=365)
CLOCK_SKEW = timedelta(hours=1)

_PEM = serialization.Encoding.PEM


@dataclass(frozen=True, slots=True)
class Identity:
    """A certificate, its key and the authority that signed it, as PEM.

    The authority's key signs once and is thrown away, so there is none to steal. Every renewal therefore
    replaces the authority too.
    """

    ca: bytes
    certificate: bytes
    key: bytes = field(repr=False)

    @classmethod
    def issue(cls, hosts: Sequence[str], now: datetime) -> Self:
        ca_key, key = ec.generate_private_key(ec.SECP256R1()), ec.generate_private_key(ec.SECP256R1())
        # Authorities that overlap in one bundle need distinct names, or some clients try only the first.
        issuer = _name(f"wavegate CA {x509.random_serial_number():040x}")

        def sign(subject: x509.Name, holder: ec.EllipticCurvePrivateKey, *purpose: _Extension) -> bytes:
            builder = x509.CertificateBuilder(
                issuer_name=issuer,
                subject_name=subject,
                public_key=holder.public_key(),
                serial_number=x509.random_serial_number(),
            )
            builder = builder.not_valid_before(now - CLOCK_SKEW).not_valid_after(now + LIFETIME)
            for extension, critical in (
                (x509.SubjectKeyIdentifier.from_public_key(holder.public_key()), False),
                (x509.AuthorityKeyIdentifier.from_issuer_public_key(ca_key.public_key()), False),
                *purpose,
            ):
                builder = builder.add_extension(extension, critical)
            return builder.sign(ca_key, hashes.SHA256()).public_bytes(_PEM)

        return cls(
            ca=sign(issuer, ca_key, *_authority_purpose()),
            certificate=sign(_name("wavegate"), key, *_server_purpose(hosts)),
            key=key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()),
        )

    def serves(self, hosts: Iterable[str], at: datetime) -> bool:
        """Whether the three parts belong together, name all of `hosts` and have not expired by `at`."""
        try:
            leaf = x509.load_pem_x509_certificate(self.certificate)
            leaf.verify_directly_issued_by(x509.load_pem_x509_certificate(self.ca))
            key = serialization.load_pem_private_key(self.key, password=None)
            names = leaf.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        except (ValueError, TypeError, InvalidSignature, UnsupportedAlgorithm, x509.ExtensionNotFound):
            return False
        return (
            key.public_key() == leaf.public_key()
            and all(_alternative_name(host) in names for host in hosts)
            and at < leaf.not_valid_after_utc
        )


_Extension = tuple[x509.ExtensionType, bool]


def _authority_purpose() -> list[_Extension]:
    signs_certificates = x509.KeyUsage(
        key_cert_sign=True,
        crl_sign=False,
        digital_signature=False,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )
    return [(x509.BasicConstraints(ca=True, path_length=0), True), (signs_certificates, True)]


def _server_purpose(hosts: Iterable[str]) -> list[_Extension]:
    return [
        (x509.BasicConstraints(ca=False, path_length=None), True),
        (x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), False),
        (x509.SubjectAlternativeName(map(_alternative_name, hosts)), False),
    ]


def _name(common_name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, common_name)])


def _alternative_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)
