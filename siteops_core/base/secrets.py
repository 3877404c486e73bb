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

from cryptography.fernet import Fernet, InvalidToken, MultiFernet

from siteops_core.base.errors import SetupError
from siteops_core.base.settings import Settings

SHORTEST_KEY = 16
KEY_FILE = "secret.key"


class Cipher:
    """Encrypts with the first key and decrypts with any, so a key can be replaced while old values stay readable."""

    def __init__(self, keys: str) -> None:
        self._use(keys)

    def encrypt(self, plain: bytes) -> str:
        return self._fernet.encrypt(plain).decode()

    def decrypt(self, stored: str) -> bytes:
        return self._fernet.decrypt(stored.encode())

    def _use(self, keys: str) -> None:
        self.keys = [key.strip() for key in keys.split(",")]
        if any(len(key) < SHORTEST_KEY for key in self.keys):
            raise SetupError(f"A secret key must have at least {SHORTEST_KEY} characters. Check SITEOPS_SECRET_KEY.")
        digests = (hashlib.sha256(b"siteops secrets\0" + key.encode()).digest() for key in self.keys)
        self._fernet = MultiFernet([Fernet(base64.urlsafe_b64encode(digest)) for digest in digests])


class KeyFile(Cipher):
    """Follows the file, so that running processes take up a key that another one has added."""

    def __init__(self, path: Path) -> None:
        self._path = path
        if not path.exists():
            with suppress(FileExistsError):
                write_keys(path, [random_token(48)])
        self._text = path.read_text()
        super().__init__(self._text)

    def encrypt(self, plain: bytes) -> str:
        self._follow()
        return super().encrypt(plain)

    def decrypt(self, stored: str) -> bytes:
        try:
            return super().decrypt(stored)
        except InvalidToken:
            self._follow()
            return super().decrypt(stored)

    def add_key(self) -> None:
        self._follow()
        write_keys(self._path, [random_token(48), *self.keys], replace=True)

    def _follow(self) -> None:
        if (text := self._path.read_text()) != self._text:
            self._use(text)
            self._text = text


def load_cipher(settings: Settings) -> Cipher:
    keys = settings.secret_key.get_secret_value()
    return Cipher(keys) if keys else KeyFile(settings.data_dir / KEY_FILE)


def write_keys(path: Path, keys: Sequence[str], *, replace: bool = False) -> None:
    """The file appears whole. Without `replace`, processes that start together agree on the first one's."""
    handle, name = tempfile.mkstemp(dir=path.parent)
    draft = Path(name)
    try:
        with os.fdopen(handle, "w") as file:
            file.write(",".join(keys) + "\n")
            file.flush()
            os.fsync(handle)
        if replace:
            draft.replace(path)
        else:
            path.hardlink_to(draft)
    finally:
        draft.unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    os.fsync(folder)
    os.close(folder)


def random_token(length: int) -> str:
    return "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(length))


def token_hash(token: str) -> str:
    """A fast hash is enough for a long random token, and lets it be found by index."""
    return hashlib.sha256(token.encode()).hexdigest()


def same_secret(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())
