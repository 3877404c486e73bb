"""Checks credentials against a driver's model, and masks them for replies."""

import re
from collections.abc import Iterable, Mapping
from typing import get_args

from pydantic import SecretStr, ValidationError

from siteops_core.base.errors import BadRequest, Invalid, invalid_input
from siteops_core.providers.schemas import Credential, CredentialField, ShownCredential
from siteops_core.sdk import Driver, Values

MASK = "********"


def fields_of(driver: type[Driver]) -> list[CredentialField]:
    return _fields(driver.Credentials)


def option_fields(driver: type[Driver]) -> list[CredentialField]:
    about = f"Leave it empty for {driver.base_url}." if driver.base_url else "Where the server's API answers."
    address = CredentialField(name="base_url", description=about, required=not driver.base_url, secret=False)
    return [address, *_fields(driver.Options)] if driver.Credentials.model_fields else []


def _fields(model: type[Values]) -> list[CredentialField]:
    return [
        CredentialField(
            name=name,
            description=field.description or "",
            required=field.is_required(),
            secret=SecretStr in (field.annotation, *get_args(field.annotation)),
        )
        for name, field in model.model_fields.items()
    ]


def masked(driver: type[Driver] | None, credentials: Mapping[str, str]) -> list[ShownCredential]:
    """With its driver gone, nothing tells which values are secret, so all are."""
    fields = [*fields_of(driver), *option_fields(driver)] if driver else []
    plain = {field.name for field in fields} - {field.name for field in fields if field.secret}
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


def checked_options(driver: type[Driver], options: dict[str, str]) -> dict[str, str]:
    known = [field.name for field in option_fields(driver)]
    if unknown := sorted(options.keys() - known):
        raise Invalid("options", f"{driver.slug} takes {', '.join(known) or 'none'}, and not {', '.join(unknown)}")
    if "base_url" in options and not re.fullmatch(r"https?://[\w.:\[\]-]+(/[\w.~%/-]*)?", options["base_url"]):
        raise Invalid("options.base_url", "must be an address such as https://dns.example.com:8081")
    try:
        driver.Options.model_validate({name: value for name, value in options.items() if name != "base_url"})
    except ValidationError as error:
        faults = [f"options.{fault}" for fault in invalid_input(error).errors]
        raise BadRequest("; ".join(faults), errors=faults) from None
    return options
