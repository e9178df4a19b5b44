"""A self-signed certificate. It is kept, so that a phone warns about it once and not every time."""

import ssl
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from ipaddress import IPv4Address
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from purrform.errors import PurrformError

LIFE = timedelta(days=365)  # iOS refuses more than 825
_SLACK = timedelta(days=2)  # for a phone whose clock differs, and for a long session


def usual_file() -> Path:
    return platformdirs.user_data_path("purrform", appauthor=False) / "lan.pem"


class Certificate:
    """The key and the certificate share one file, so that they are always replaced together."""

    def __init__(self, file: Path, addresses: Collection[str], now: datetime | None = None) -> None:
        now = now or datetime.now(UTC)
        try:
            self._load(file)
            if self.suits(addresses, now):
                file.chmod(0o600)
                return
        except (OSError, ValueError, x509.ExtensionNotFound):  # missing or damaged
            pass
        try:
            _write_privately(file, _make(addresses, now))
            self._load(file)
        except OSError as error:
            raise PurrformError(
                f"The certificate for --lan cannot be kept in {file}: {error.strerror or error}. "
                "Check that the folder can be written to."
            ) from error

    def suits(self, addresses: Collection[str], now: datetime | None = None) -> bool:
        now = now or datetime.now(UTC)
        return set(addresses) <= self._addresses and self._start <= now <= self._end - _SLACK

    def _load(self, file: Path) -> None:
        held = x509.load_pem_x509_certificate(file.read_bytes())
        names = held.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        self._addresses = set(map(str, names.get_values_for_type(x509.IPAddress)))
        self._start, self._end = held.not_valid_before_utc, held.not_valid_after_utc
        self.fingerprint = held.fingerprint(hashes.SHA256()).hex(" ").upper()
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.context.load_cert_chain(file, password="")  # or OpenSSL may ask at the terminal


def _make(addresses: Collection[str], now: datetime) -> bytes:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Purrform studio")])
    numbers = [x509.IPAddress(IPv4Address(each)) for each in sorted({*addresses, "127.0.0.1"})]
    certificate = (
        x509.CertificateBuilder()
        .subject_name(name)
        .issuer_name(name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - _SLACK)
        .not_valid_after(now + LIFE)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost"), *numbers]), False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), False)
        # Whoever installs it on a phone must not be trusting this key for other sites.
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), True)
        .sign(key, hashes.SHA256())
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    return secret + certificate.public_bytes(pem)


def _write_privately(file: Path, data: bytes) -> None:
    """Not `atomic.replacing`, which would give the key the old file's permissions."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=file.parent) as folder:
        draft = Path(folder, file.name)
        draft.touch(0o600)
        draft.write_bytes(data)
        draft.replace(file)
