"""Checks credentials against a driver's model, and masks them for replies."""

from collections.abc import Iterable, Mapping
from typing import get_args

from pydantic import SecretStr, ValidationError

from siteops_core.base.errors import BadRequest, Invalid, invalid_input
from siteops_core.providers.schemas import Credential, CredentialField, ShownCredential
from siteops_core.sdk import Driver

MASK = "********"


def fields_of(driver: type[Driver]) -> list[CredentialField]:
    return [
        CredentialField(
            name=name,
            description=field.description or "",
            required=field.is_required(),
            secret=SecretStr in (field.annotation, *get_args(field.annotation)),
        )
        for name, field in driver.Credentials.model_fields.items()
    ]


def masked(driver: type[Driver] | None, credentials: Mapping[str, str]) -> list[ShownCredential]:
    """With its driver gone, nothing tells which values are secret, so all are."""
    plain = {field.name for field in fields_of(driver) if not field.secret} if driver else set()
    return [ShownCredential(name=name, value=value if name in plain else MASK) for name, value in credentials.items()]


def from_pairs(pairs: Iterable[Credential], stored: Mapping[str, str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for pair in pairs:
        value = stored.get(pair.name, "") if pair.value == MASK else pair.value.strip()
        if pair.name and value and values.setdefault(pair.name, value) != value:
            raise Invalid("credentials", f"{pair.name} is given twice")
    return values


def checked(driver: type[Driver], credentials: dict[str, str]) -> dict[str, str]:
    known = driver.Credentials.model_fields
    if unknown := sorted(credentials.keys() - known.keys()):
        raise Invalid("credentials", f"{driver.slug} takes {', '.join(known) or 'none'}, and not {', '.join(unknown)}")
    try:
        driver.Credentials.model_validate(credentials)
    except ValidationError as error:
        faults = [f"credentials.{fault}" for fault in invalid_input(error).errors]
        raise BadRequest("; ".join(faults), errors=faults) from None
    return credentials
