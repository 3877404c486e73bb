"""A site's answer, made sure of."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from siteops_core.base.errors import invalid_input
from siteops_core.sdk.connection import SiteError

Model = TypeVar("Model", bound=BaseModel)


def checked(model: type[Model], result: object) -> Model:
    try:
        return model.model_validate(result)
    except ValidationError as error:
        raise SiteError(f"The site's answer is malformed ({invalid_input(error).message[:300]}).") from None
