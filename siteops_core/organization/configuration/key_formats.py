"""Reads private keys as people have them, and writes them in the one form that is stored."""

import base64
import hashlib
from dataclasses import dataclass, field

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat

from siteops_core.base.errors import Invalid

PrivateKey = ed25519.Ed25519PrivateKey | rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey


@dataclass(frozen=True)
class KeyPair:
    private: str = field(repr=False)
    public: str


def generate_key() -> KeyPair:
    return _pair(ed25519.Ed25519PrivateKey.generate())


def read_key(text: str, passphrase: str = "") -> KeyPair:
    lines = [line.strip() for line in text.lstrip("\ufeff").replace("\\n", "\n").strip().splitlines()]
    pem, password = "\n".join([*lines, ""]).encode(), passphrase.encode() or None
    if b"PRIVATE KEY-----" not in pem:
        raise Invalid("key", "must be a private key in OpenSSH or PEM form, not a public key or a PuTTY file")
    try:
        if b"OPENSSH PRIVATE KEY" in pem:
            key: object = serialization.load_ssh_private_key(pem, password)
        else:
            key = serialization.load_pem_private_key(pem, password)
        if isinstance(key, PrivateKey):
            return _pair(key)
    except TypeError:
        raise Invalid("passphrase", "the key has none" if password else "the key is protected by one") from None
    except (ValueError, UnsupportedAlgorithm):
        raise Invalid("key", "cannot be read: it is damaged or cut short, or the passphrase is wrong") from None
    raise Invalid("key", "must be an ed25519, RSA or ECDSA key")


def fingerprint(public_key: str) -> str:
    """As `ssh-keygen -l` prints it."""
    digest = hashlib.sha256(base64.b64decode(public_key.split()[1])).digest()
    return "SHA256:" + base64.b64encode(digest).decode().rstrip("=")


def _pair(key: PrivateKey) -> KeyPair:
    return KeyPair(
        key.private_bytes(Encoding.PEM, PrivateFormat.OpenSSH, NoEncryption()).decode(),
        key.public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).decode(),
    )
