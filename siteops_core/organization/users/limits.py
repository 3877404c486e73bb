"""Keeping staff to some sites, and an application password to less than its user may do."""

from collections.abc import Collection
from typing import Annotated, Any

from pydantic import Field
from sqlalchemy import Select

from siteops_core.base.caller import UNLIMITED, Caller, Limits, Scope, SomeSites
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden, Invalid
from siteops_core.base.queries import Query
from siteops_core.base.schemas import BlankIsNone, Id, Input, Moment, Name
from siteops_core.organization.users.models import some_sites

reached_site_ids = Query[[Caller], Select[int]]()
known_labels = Query[[Collection[str]], list[str]]()
"""The labels in lower case. It refuses one that none of the caller's sites has."""


class SiteChoice(Input):
    site_ids: Annotated[list[Id], Field(min_length=1, max_length=10_000)] | None = None
    """Only these sites, and those with any of `labels`."""
    labels: Annotated[list[Name], Field(min_length=1, max_length=100)] | None = None
    """Only the sites that have any of these labels when a request is made, and those of `site_ids`."""


class PasswordLimits(SiteChoice):
    read_only: bool = False
    """It changes nothing, starts no job, and sees no secret."""
    scopes: Annotated[list[Scope], Field(min_length=1)] | None = None
    """The parts of the API that it may use. By default, all."""
    expires_at: Annotated[Moment | None, BlankIsNone] = None
    """When it stops working. A time without a zone is in UTC."""


def limits_from(stored: dict[str, Any] | None) -> Limits:
    if not stored:
        return UNLIMITED
    given = PasswordLimits.model_validate(stored)
    scopes = frozenset(given.scopes) if given.scopes else None
    return Limits(given.read_only, scopes, some_sites(stored), given.expires_at)


def sites_limit_of(caller: Caller) -> dict[str, Any] | None:
    """To store with work that goes on after the request, for `within_sites`."""
    sites = caller.limits.sites
    return {"site_ids": sorted(sites.site_ids), "labels": sorted(sites.labels)} if sites else None


def within_sites(caller: Caller, stored: dict[str, Any] | None) -> Caller:
    return caller.within(Limits(sites=some_sites(stored))) if stored else caller


def checked_sites(ctx: Context, choice: SiteChoice) -> dict[str, Any]:
    reached = reached_site_ids(ctx, ctx.caller)
    listed = sorted(set(choice.site_ids or ()))
    if unknown := set(listed).difference(ctx.db.scalars(reached.where(reached.selected_columns[0].in_(listed)))):
        raise Invalid("site_ids", f"there is no site {min(unknown)}, or you have no access to it")
    chosen = {"site_ids": listed, "labels": known_labels(ctx, choice.labels) if choice.labels else []}
    return {name: value for name, value in chosen.items() if value}


def checked_limits(ctx: Context, sent: PasswordLimits) -> dict[str, Any] | None:
    """For a new password, in the form in which they are stored."""
    if sent.expires_at and sent.expires_at <= now():
        raise Invalid("expires_at", "must lie in the future")
    stored = sent.model_dump(mode="json", include={"read_only", "scopes", "expires_at"}, exclude_defaults=True)
    stored |= checked_sites(ctx, sent)
    if wider := _wider(limits_from(stored), ctx.caller.limits):
        message = f"A new password cannot be wider than the one that makes it. Limit its {wider} at least as much."
        raise Forbidden(message, code="password_limited")
    return stored or None


def _wider(new: Limits, maker: Limits) -> str | None:
    if maker.scopes is not None and not (new.scopes and new.scopes <= maker.scopes):
        return "scopes"
    if maker.expires_at and not (new.expires_at and new.expires_at <= maker.expires_at):
        return "expires_at"
    if maker.sites and not (new.sites and _is_within(new.sites, maker.sites)):
        return "site_ids and labels"
    return None


def _is_within(inner: SomeSites, outer: SomeSites) -> bool:
    """A site that only a label brings may lose that label, so it cannot be handed on by its id."""
    return inner.site_ids <= outer.site_ids and inner.labels <= outer.labels
