"""Domains as ingest clients copy them."""

from sqlalchemy import func, literal

from siteops_core.base.context import Context
from siteops_core.domains.models import Domain, DomainLink
from siteops_core.sites.ingest.columns import Row, as_text, read, text_query
from siteops_core.sites.ingest.rows import domain_link_rows, domain_rows

_NOT_KEPT = {"provider_domain_id": literal(""), "price": literal(""), "details": literal("{}")}
_PROVIDER = func.coalesce(as_text(Domain.provider_id), "")
_DOMAINS = text_query(Domain, "domain_id remote_id status name", provider_id=_PROVIDER, **_NOT_KEPT)
_LINKS = text_query(DomainLink, "account_id domain_id", account_domain_id=as_text(DomainLink.link_id))


@domain_rows.answer
def read_domains(ctx: Context) -> list[Row]:
    return read(ctx, _DOMAINS)


@domain_link_rows.answer
def read_links(ctx: Context, account_id: int | None) -> list[Row]:
    return read(ctx, _LINKS, *([DomainLink.account_id == account_id] if account_id else []))
