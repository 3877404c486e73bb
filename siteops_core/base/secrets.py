"""Encryption of what is stored, and the random tokens that are stored only as hashes."""

import base64
import hashlib
import hmac
import os
import secrets
import string
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from cryptography.fernet import Fernet, MultiFernet

from siteops_core.base.errors import SetupError
from siteops_core.base.settings import Settings

SHORTEST_KEY = 16


class Cipher:
    """Encrypts with the first key and decrypts with any, so a key can be replaced while old values stay readable."""

    def __init__(self, keys: Sequence[str]) -> None:
        digests = (hashlib.sha256(b"siteops secrets\0" + key.encode()).digest() for key in keys)
        self._fernet = MultiFernet([Fernet(base64.urlsafe_b64encode(digest)) for digest in digests])

    def encrypt(self, plain: bytes) -> str:
        return self._fernet.encrypt(plain).decode()

    def decrypt(self, stored: str) -> bytes:
        return self._fernet.decrypt(stored.encode())


def load_cipher(settings: Settings) -> Cipher:
    text = settings.secret_key.get_secret_value() or _generated_key(settings.data_dir / "secret.key")
    keys = [key.strip() for key in text.split(",")]
    if any(len(key) < SHORTEST_KEY for key in keys):
        raise SetupError(f"A secret key must have at least {SHORTEST_KEY} characters. Check SITEOPS_SECRET_KEY.")
    return Cipher(keys)


def _generated_key(path: Path) -> str:
    if not path.exists():
        # Linking a finished file means that processes starting together agree on one key, and none reads half of it.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(random_token(48) + "\n")
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text()


def random_token(length: int) -> str:
    return "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(length))


def token_hash(token: str) -> str:
    """A fast hash is enough for a long random token, and lets it be found by index."""
    return hashlib.sha256(token.encode()).hexdigest()


def same_secret(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())
