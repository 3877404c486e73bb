"""Takes a mail vendor's records out of the zone again, so that no mail goes to a vendor that no longer has the name."""

from contextlib import suppress
from dataclasses import replace

from siteops_core.base.context import Context
from siteops_core.base.errors import Conflict
from siteops_core.domains.access import reachable_domains
from siteops_core.domains.editing import ZoneEditor, ZoneMissing, editing
from siteops_core.domains.mail.claims import is_sole_use
from siteops_core.domains.mail.models import MailName
from siteops_core.domains.mail.records import foreign, vendors_hosts, zone_for
from siteops_core.domains.names import is_within, relative
from siteops_core.domains.publishing import hosting_domain
from siteops_core.domains.undoing import history, logged_set
from siteops_core.domains.values import in_order, is_spf
from siteops_core.organization.activity.models import Activity
from siteops_core.sdk import MailDomain, RecordSet, unquote_txt
from siteops_core.sdk.mail import MailService


def earlier_exchangers(ctx: Context, full_name: str, hosts: set[str]) -> frozenset[str]:
    """The MX values that were there just before the vendor's."""
    if (domain := hosting_domain(ctx, full_name, reachable_domains(ctx.caller))) is None:
        return frozenset()
    is_mx = Activity.context["type"].as_string() == "MX"
    is_named = Activity.context["name"].as_string() == relative(full_name, domain.name)
    for row in ctx.db.scalars(history(ctx, domain, "dns_record").where(is_mx, is_named)).all():
        old, new = (logged_set((row.context or {})[state]) for state in ("old", "new"))
        if _has_any(new, hosts) and not _has_any(old, hosts):
            return old.values if old and old.type == "MX" else frozenset()
    return frozenset()


def withdraw_exchangers(ctx: Context, name: str, driver: MailService, *, restore: bool) -> list[str] | None:
    """Returns the MX values that the name has now, or None if its zone is not ours."""
    hosts = vendors_hosts(driver, driver.mail_domain(name))
    if hosted := zone_for(ctx, name):
        with suppress(ZoneMissing), editing(ctx, hosted) as editor:
            present = editor.find(relative(name, editor.name), "MX")
            values = foreign(present, hosts)
            if present and _has_any(present, hosts):
                values = values or (earlier_exchangers(ctx, name, hosts) if restore else frozenset())
                _set_values(editor, present, values)
            return in_order(values)
    return None


def withdraw_keys(ctx: Context, claim: MailName, driver: MailService) -> None:
    """A name that is set up again gets a new DKIM key, which the old one would be in the way of. SPF stays."""
    remote = driver.mail_domain(claim.name) if is_sole_use(ctx, claim) else None
    if remote and (hosted := zone_for(ctx, claim.name)):
        with suppress(ZoneMissing), editing(ctx, hosted) as editor:
            for name, value in _own_texts(remote, editor.name):
                if (present := editor.find(name, "TXT")) and value in present.values and not present.read_only:
                    _set_values(editor, present, present.values - {value})


def _own_texts(remote: MailDomain, zone: str) -> list[tuple[str, str]]:
    texts = [each for each in (*remote.sending_records, *remote.receiving_records) if each.type == "TXT"]
    own = [(each.name.lower(), unquote_txt(each.value)) for each in texts]
    return [(relative(name, zone), value) for name, value in own if is_within(name, zone) and not is_spf(value)]


def _has_any(each: RecordSet | None, hosts: set[str]) -> bool:
    return each is not None and foreign(each, hosts) != each.values


def _set_values(editor: ZoneEditor, present: RecordSet, values: frozenset[str]) -> None:
    after = replace(present, values=values, disabled=present.disabled - values)
    try:
        change = editor.plan(present, after if after.values or after.disabled else None)
    except ValueError as fault:
        raise Conflict(f"Nothing was removed: {fault}.", code="dns_error") from None
    editor.apply([change])
