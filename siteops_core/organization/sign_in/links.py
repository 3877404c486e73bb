"""The fields of mailed links."""

from typing import Annotated, Any

from pydantic import Field, ValidationError, WrapValidator

from siteops_core.base.schemas import Count, Input


def _or_else(fallback: object) -> WrapValidator:
    """A link that a mail program has mangled gets the page for a dead link, not an error in JSON."""

    def validate(value: Any, handler: Any) -> Any:
        try:
            return handler(value)
        except ValidationError:
            return fallback

    return WrapValidator(validate)


LinkId = Annotated[Count, _or_else(0)]
LinkText = Annotated[str, Field(max_length=2000), _or_else("")]


class TokenLink(Input):
    token: LinkText = ""
