"""Countries, regions and tax numbers, as people type them."""

import re
from contextlib import suppress

import pycountry
from stdnum import get_cc_module, vatin
from stdnum.eu.vat import MEMBER_STATES
from stdnum.exceptions import ValidationError

_NOT_ISO = {"UK": "GB", "EL": "GR"}
_VAT_PREFIXES = {state.upper(): state.upper() for state in MEMBER_STATES} | {"GR": "EL"}


def country_code(text: str) -> str | None:
    with suppress(LookupError):
        return str(pycountry.countries.lookup(_NOT_ISO.get(text.upper(), text)).alpha_2)
    return None


def region_code(country: str, text: str) -> str | None:
    """`ON` for `Ontario`, `on` or `CA-ON`."""
    for region in pycountry.subdivisions.get(country_code=country) or ():  # type: ignore[no-untyped-call]
        code = str(region.code).partition("-")[2]
        if _folded(text) in map(_folded, (region.name, region.code, code)):
            return code
    return None


def _folded(text: str) -> str:
    return pycountry.remove_accents(text).casefold().replace(".", "")


def tax_number(text: str, country: str | None) -> str:
    """Checks its form and check digits, not whether it is registered. It may begin with its country's code."""
    number = re.sub(r"[\s.]", "", text).upper().removeprefix("ABN")
    with suppress(ValidationError):
        return str(vatin.validate(number))
    if module := country and get_cc_module(country.lower(), "vat"):
        with suppress(ValidationError):
            checked = str(module.validate(number))
            # Between the states of the EU, a number is valid only with its country's letters.
            return _VAT_PREFIXES.get(country or "", "") + checked
    elif not re.match("[A-Z]{2}", number) and re.fullmatch(r"[\w/-]{5,30}", number):
        return number
    raise ValueError("is not a valid tax number. Look for a mistyped digit, or put the country's code before it")
