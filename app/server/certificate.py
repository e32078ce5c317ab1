"""The server's certificate: the user's own, or one that fewcam signs itself and keeps beside the preferences."""

import contextlib
import re
import socket
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

import filelock
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID

from ...core.errors import FewcamError
from ...core.files import replacing
from ..private import preferences_file

LIFETIME, RENEWAL = timedelta(days=820), timedelta(days=60)
"""Apple's systems refuse a certificate that lasts more than 825 days."""
MAX_NAMES = 30
OWN_CERTIFICATE = (
    "Each browser warns once that the connection is not private, because fewcam signs its own certificate. "
    "Choose Advanced or Show Details, and go on."
)
_PEM = serialization.Encoding.PEM


class Certificate:
    def __init__(self, file: Path, key: Path | None = None) -> None:
        """Both are PEM files. The first may hold a chain, and the key too."""
        self.file, self.context = file, ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        try:
            self.context.load_cert_chain(file, key, password="")  # With none, OpenSSL would ask on the terminal.
            digest = x509.load_pem_x509_certificate(file.read_bytes()).fingerprint(hashes.SHA256())
        except (ssl.SSLError, ValueError) as error:
            raise FewcamError(
                f"Cannot use the certificate {file}. It must be a PEM file, and its key, which has no password, must "
                "be in it or in the file of --key."
            ) from error
        except OSError as error:
            raise FewcamError(f"Cannot read the certificate {file} or its key: {error.strerror}.") from error
        self.fingerprint = digest.hex()


def own_certificate(host: str) -> Certificate:
    """It is signed anew, with the same key, only if it is about to expire or does not name this IP address."""
    file, key_file = (preferences_file().with_name(name) for name in ("certificate.pem", "certificate-key.pem"))
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(file.with_suffix(".lock"), timeout=10):
            key, old, now = _kept_key(key_file), None, datetime.now(UTC)
            address, names = x509.IPAddress(ip_address(host.partition("%")[0])), list[x509.GeneralName]()
            with contextlib.suppress(FileNotFoundError, ValueError, x509.ExtensionNotFound):
                old = x509.load_pem_x509_certificate(file.read_bytes())
                names += old.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
            is_valid = old and old.not_valid_before_utc < now < old.not_valid_after_utc - RENEWAL
            if not (old and is_valid and address in names and old.public_key() == key.public_key()):
                with replacing(file) as scratch:
                    scratch.write_bytes(_signed(key, [address, *_own_names(), *names], now).public_bytes(_PEM))
            return Certificate(file, key_file)
    except OSError as error:
        raise FewcamError(
            f"Cannot keep the server's certificate in {file.parent}: {error.strerror or error}. "
            "Give --certificate or --no-https."
        ) from error


def _kept_key(file: Path) -> ec.EllipticCurvePrivateKey:
    with contextlib.suppress(FileNotFoundError, ValueError, TypeError):
        if isinstance(key := serialization.load_pem_private_key(file.read_bytes(), None), ec.EllipticCurvePrivateKey):
            return key
    key = ec.generate_private_key(ec.SECP256R1())
    with replacing(file) as scratch:
        scratch.touch(0o600)
        scratch.write_bytes(key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
    return key


def _own_names() -> list[x509.GeneralName]:
    name = socket.gethostname().lower()
    names = ["localhost", name, f"{name.partition('.')[0]}.local"]
    return [
        *(x509.DNSName(each) for each in names if re.fullmatch(r"[a-z0-9-]+(\.[a-z0-9-]+)*", each)),
        *(x509.IPAddress(ip_address(each)) for each in ("127.0.0.1", "::1")),
    ]


def _signed(key: ec.EllipticCurvePrivateKey, names: list[x509.GeneralName], now: datetime) -> x509.Certificate:
    """It is no authority, so a device that trusts it trusts nothing else."""
    subject, start = x509.Name.from_rfc4514_string("CN=fewcam"), now - timedelta(days=2)
    return (
        x509.CertificateBuilder(
            subject, subject, key.public_key(), x509.random_serial_number(), start, start + LIFETIME
        )
        .add_extension(x509.SubjectAlternativeName(list(dict.fromkeys(names))[:MAX_NAMES]), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
