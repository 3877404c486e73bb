"""Finds the driver that sends for a domain, and answers for an installation that has none."""

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from siteops_core.base.context import Context
from siteops_core.base.errors import NotFound
from siteops_core.domains.mail.claims import DEFAULT_PROVIDER, claim_of
from siteops_core.domains.mail.models import MailName, Purpose
from siteops_core.domains.models import Domain
from siteops_core.domains.schemas import Errors
from siteops_core.providers.drivers import Unconfigured, operator_driver
from siteops_core.sdk import Sending

NOT_SET_UP = "mailgun_not_configured"
Given = ParamSpec("Given")
Answer = TypeVar("Answer")


class NoSender(Unconfigured):
    pass


def or_errors(view: Callable[Given, Answer]) -> Callable[Given, Answer | Errors]:
    """The one failure that the API promises to send as a 200."""

    @functools.wraps(view)
    def answer(*args: Given.args, **kwargs: Given.kwargs) -> Answer | Errors:
        try:
            return view(*args, **kwargs)
        except NoSender as error:
            return Errors(errors=[error.message])

    return answer


def sender(ctx: Context, claim: MailName | None) -> Sending:
    try:
        return operator_driver(ctx, Sending, slug=claim.provider if claim else "", default=DEFAULT_PROVIDER)
    except Unconfigured as error:
        raise NoSender(error.message) from None


def sending_of(ctx: Context, domain: Domain, missing: str = NOT_SET_UP) -> tuple[MailName, Sending]:
    claim = claim_of(ctx, domain, Purpose.SENDING)
    driver = sender(ctx, claim)
    if claim is None:
        raise NotFound(f"{domain.name} has no sending domain. Set one up first.", code=missing)
    return claim, driver
