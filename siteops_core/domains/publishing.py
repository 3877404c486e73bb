"""Adds the records that a vendor asks for to a zone, beside what it has."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from sqlalchemy import ColumnElement, func, select

from siteops_core.base.context import Context
from siteops_core.domains.access import reachable_domains
from siteops_core.domains.editing import ZoneEditor, editing, zone_of
from siteops_core.domains.failures import in_words
from siteops_core.domains.models import Domain
from siteops_core.domains.names import ascii_name, parents, relative
from siteops_core.domains.records import DEFAULT_TTL
from siteops_core.domains.values import checked_value, is_spf
from siteops_core.sdk import NotSupported, RecordChange, RecordSet, VerificationRecord, unquote_txt


@dataclass
class Published:
    present: list[str] = field(default_factory=list)
    """The records that the zone now has, as `TXT example.com`."""
    warnings: list[str] = field(default_factory=list)


def publish(editor: ZoneEditor, records: Iterable[VerificationRecord], outcome: Published) -> None:
    """Nothing is replaced: a record that does not fit becomes a warning. It can be run again."""
    for wanted in records:
        try:
            changes = _needed(editor, wanted)
        except (ValueError, NotSupported) as fault:
            outcome.warnings.append(f"{wanted.type} {wanted.name} was not added: {in_words(fault)}")
        else:
            editor.apply(changes)
            outcome.present.append(f"{wanted.type} {wanted.name}")


def missing(editor: ZoneEditor, records: Iterable[VerificationRecord]) -> Iterator[str]:
    """A warning for each record that the zone lacks now."""
    for wanted in records:
        try:
            if _needed(editor, wanted):
                yield f"{wanted.type} {wanted.name} is not in the zone"
        except (ValueError, NotSupported) as fault:
            yield f"{wanted.type} {wanted.name} was not added: {in_words(fault)}"


def _needed(editor: ZoneEditor, wanted: VerificationRecord) -> list[RecordChange]:
    name, kind = relative(ascii_name(wanted.name).removesuffix("."), editor.name), wanted.type.upper()
    value = checked_value(kind, [unquote_txt(wanted.value)], editor.name)
    before = editor.find(name, kind)
    after = _with_value(before or RecordSet(name=name, type=kind, ttl=DEFAULT_TTL, values=frozenset()), value)
    return [] if after == before else [editor.plan(before, after)]


def publish_where_hosted(ctx: Context, records: Iterable[VerificationRecord]) -> Published:
    """Each record goes to the nearest zone that we host, if the caller reaches it. Others are passed over."""
    outcome = Published()
    by_domain: dict[Domain, list[VerificationRecord]] = {}
    for each in records:
        if domain := hosting_domain(ctx, each.name, reachable_domains(ctx.caller)):
            by_domain.setdefault(domain, []).append(each)
    for domain, its_records in by_domain.items():
        with editing(ctx, zone_of(ctx, domain)) as editor:
            publish(editor, its_records, outcome)
    return outcome


def hosting_domain(ctx: Context, name: str, condition: ColumnElement[bool]) -> Domain | None:
    """The domain whose zone answers for `name`, if it meets the condition."""
    name = name.lower().removesuffix(".")
    hosted = select(Domain, condition).where(Domain.name.in_([name, *parents(name)]), Domain.remote_id != "")
    nearest = ctx.db.execute(hosted.order_by(func.length(Domain.name).desc()).limit(1)).first()
    return nearest[0] if nearest and nearest[1] else None


def merged_spf(policy: str, other: str) -> str:
    """`policy` with the senders of `other`. Its own `all` or `redirect` stays, and stays last."""
    terms = policy.split()
    known = {term.lower().lstrip("+") for term in terms}
    added = [term for term in other.split()[1:] if not _ends_policy(term) and term.lower().lstrip("+") not in known]
    end = next((index for index, term in enumerate(terms) if _ends_policy(term)), len(terms))
    return " ".join([*terms[:end], *added, *terms[end:]]) if added else policy


def _ends_policy(term: str) -> bool:
    return term.lower().lstrip("+-~?") == "all" or term.lower().startswith(("redirect=", "exp="))


def _with_value(before: RecordSet, value: str) -> RecordSet:
    values = before.values
    if value in values:
        return before
    if before.type == "TXT" and is_spf(value) and (policies := list(filter(is_spf, values))):
        if len(policies) > 1:
            raise ValueError("the name has two SPF policies; merge them into one first")
        values, value = values - {policies[0]}, merged_spf(policies[0], value)
    elif values and (before.type != "TXT" or {"_domainkey", "_dmarc"} & set(before.name.split("."))):
        raise ValueError(f"the name has another {before.type} value, which was kept")
    return replace(before, values=values | {value}, disabled=before.disabled - {value})
