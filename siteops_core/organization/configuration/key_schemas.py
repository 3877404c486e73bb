from pydantic import computed_field

from siteops_core.base.schemas import Input, Name, Reply, Secret, TimeText
from siteops_core.organization.configuration.key_formats import fingerprint


class NewKey(Input):
    title: Name
    key: Secret
    """An ed25519, RSA or ECDSA private key, in OpenSSH or PEM form. It is never returned."""
    passphrase: Secret = ""


class KeyToMake(Input):
    title: Name


class KeyChange(Input):
    title: Name | None = None
    key: Secret | None = None
    passphrase: Secret = ""


class KeyRecord(Reply):
    key_id: int
    user_id: int | None
    title: str
    public_key: str
    main: int
    created_at: TimeText
    updated_at: TimeText

    @computed_field  # type: ignore[prop-decorator]
    @property
    def fingerprint(self) -> str:
        return fingerprint(self.public_key)


class KeyDeleted(Reply):
    deleted: bool = True
