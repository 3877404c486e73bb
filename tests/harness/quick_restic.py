"""Real restic on a repository that is quick to open.

`restic init` tunes its key derivation to take half a second, and every later call pays that. This writes an empty
repository, by restic's design document, whose key takes no time and whose format has no compression.
"""

import base64
import hashlib
import json
import os
import shutil
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.poly1305 import Poly1305

from siteops_core.backups.restic import Restic
from tests.lab import MissingProgram

_COST = {"N": 2, "r": 1, "p": 1}


@pytest.fixture(autouse=True)
def quick_restic(request, monkeypatch):
    """A test that takes `restic` gets repositories as users do."""

    def initialize(restic):
        write_repository(Path(restic._location), restic._variables["RESTIC_PASSWORD"])

    if "new_wordpress" in request.fixturenames and not shutil.which("restic"):
        raise MissingProgram("restic", "restic")
    if "restic" not in request.fixturenames:
        monkeypatch.setattr(Restic, "initialize", initialize)


def write_repository(folder, password):
    for name in ("data", "index", "keys", "locks", "snapshots"):
        (folder / name).mkdir(parents=True)
    master, salt = os.urandom(64), os.urandom(64)
    derived = hashlib.scrypt(password.encode(), salt=salt, n=_COST["N"], r=_COST["r"], p=_COST["p"], dklen=64)
    keys = {"encrypt": _text(master[:32]), "mac": {"k": _text(master[32:48]), "r": _text(master[48:])}}
    key = json.dumps({"kdf": "scrypt", **_COST, "salt": _text(salt), "data": _text(_sealed(derived, keys))}).encode()
    (folder / "keys" / hashlib.sha256(key).hexdigest()).write_bytes(key)
    config = {"version": 1, "id": os.urandom(32).hex(), "chunker_polynomial": "25b468838dcb75"}
    (folder / "config").write_bytes(_sealed(master, config))


def _sealed(key, value):
    nonce = os.urandom(16)
    sealed = Cipher(algorithms.AES(key[:32]), modes.CTR(nonce)).encryptor().update(json.dumps(value).encode())
    mask = Cipher(algorithms.AES(key[32:48]), modes.CTR(nonce)).encryptor().update(bytes(16))
    return nonce + sealed + Poly1305.generate_tag(key[48:] + mask, sealed)


def _text(data):
    return base64.b64encode(data).decode()
