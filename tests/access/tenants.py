"""Two customers who must know nothing of each other."""

import re
from contextlib import ExitStack

from siteops_core.base.caller import Right
from tests.access import RECORDS

_ANY = {Right.PUBLIC, Right.LOGIN}
_FULL = {
    *_ANY,
    Right.SITES,
    Right.OWN_SITES,
    Right.DOMAINS,
    Right.VIEW_BILLING,
    Right.SEND_REPORTS,
    Right.MANAGE_DEFAULTS,
}
RIGHTS_OF_LEVEL = {
    "full-billing": {*_FULL, Right.MANAGE_BILLING, Right.MANAGE_REPORTS, Right.MANAGE_USERS},
    "full": _FULL,
    "sites-only": {*_ANY, Right.SITES, Right.OWN_SITES},
    "domains-only": {*_ANY, Right.DOMAINS},
}
"""Written out again, so that a mistake in the product's table shows."""
RIGHTS_OF_STAFF = {*_ANY, Right.STAFF, Right.SITES, Right.OWN_SITES, Right.DOMAINS, Right.SEND_REPORTS}
MOST_THAT_A_SHARE_GIVES = {*_ANY, Right.SITES, Right.SEND_REPORTS, Right.MANAGE_REPORTS}
REFERENCE = re.compile(r"\{(\w+)\}")


class Tenant:
    """An account with a member at each level and a site. `tenant["name"]` is a record, made when first asked for.

    `fixture(name)` gives a pytest fixture, and `cleanup` is an `ExitStack` that lasts as long as the test.
    """

    def __init__(self, name, siteops, fixture, cleanup: ExitStack):
        self.name, self.siteops, self.fixture, self.cleanup = name, siteops, fixture, cleanup
        self.account_id = siteops.account(self.mark(Right.LOGIN))
        self.members = {
            level: siteops.user(f"{self.mark(Right.LOGIN)}-{level}", account=self.account_id, level=level)
            for level in RIGHTS_OF_LEVEL
        }
        self.owner = self.members["full-billing"]
        login = {"username": self.mark(Right.SITES), "password": f"{self.mark(Right.SITES)}-login"}
        production = login | {"offload_secret_key": self.mark(Right.ADMIN)}
        self.site = siteops.add_site(
            self.mark(Right.SITES), account=self.account_id, production=production, staging=login | {"address": "::1"}
        )
        siteops.admin.put(f"/sites/{self.site.site_id}/environments/{self.site.staging_id}", {"address": ""})
        self.values = {}
        for each in RECORDS:
            self[each]

    def mark(self, right):
        """Lower-case letters, so also a slug or a host name, that only a holder of `right` in this account may see."""
        return f"{self.name}{right.value.replace('_', '')}mark"

    def __getitem__(self, name):
        if name not in self.values:
            self.values[name] = RECORDS[name][1](self)
        return self.values[name]


def references(template):
    return [name for name in dict.fromkeys(REFERENCE.findall(repr(template))) if name in RECORDS]


def filled(template, values):
    if isinstance(template, dict):
        return {key: filled(each, values) for key, each in template.items()}
    if isinstance(template, list):
        return [filled(each, values) for each in template]
    if not isinstance(template, str):
        return template
    if (whole := REFERENCE.fullmatch(template)) and whole[1] in values:
        return values[whole[1]]
    return REFERENCE.sub(lambda found: str(values.get(found[1], found[0])), template)
