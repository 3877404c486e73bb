"""A domain's aliases."""

from collections.abc import Sequence
from dataclasses import asdict

from siteops_core.base.context import Context
from siteops_core.base.errors import Conflict, Invalid, NotFound
from siteops_core.domains.mail.forwarding import ENTITY, forwarding_of
from siteops_core.domains.mail.forwarding_schemas import LOCAL_PART, AliasChange, NewAlias, ShownAlias
from siteops_core.domains.models import Domain
from siteops_core.domains.names import ascii_name
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.sdk import CATCH_ALL, Alias


class Aliases:
    """Ids come from the client and the vendor's account is shared, so each is looked for in this domain's list."""

    def __init__(self, ctx: Context, domain: Domain) -> None:
        self._ctx, self._subject, self._domain = ctx, domain.subject(ENTITY), domain.name
        _, self._driver = forwarding_of(ctx, domain)
        self._all = self._driver.aliases(self._domain)

    def all(self) -> list[ShownAlias]:
        return [self._shown(each) for each in sorted(self._all, key=lambda each: (each.priority, each.name))]

    def add(self, sent: NewAlias) -> ShownAlias:
        name = self._local_part(sent.name)
        self._check(name, sent.recipients, self._all)
        added = self._driver.add_alias(self._domain, name, sent.recipients)
        self._log(Action.CREATED, name, None, added)
        return self._shown(added)

    def change(self, alias_id: str, sent: AliasChange) -> ShownAlias:
        before = self._find(alias_id)
        if sent.old_recipients is not None and set(sent.old_recipients) != set(before.recipients):
            now = f"It now goes to {', '.join(before.recipients)}. Open it again."
            raise Conflict(f"The forward was changed after you opened it. {now}", code="alias_changed")
        name = before.name if sent.name is None else self._local_part(sent.name)
        recipients = sent.recipients or before.recipients
        if not recipients:
            raise Invalid("recipients", "is required, since the alias has none")
        self._check(name, recipients, [each for each in self._all if each is not before])
        after = self._driver.change_alias(self._domain, before, name, recipients)
        self._log(Action.UPDATED, name, before, after)
        return self._shown(after)

    def remove(self, alias_id: str) -> None:
        alias = self._find(alias_id)
        self._driver.remove_alias(self._domain, alias)
        self._log(Action.DELETED, alias.name, alias, None)

    def _find(self, alias_id: str) -> Alias:
        if found := next((each for each in self._all if each.id == alias_id), None):
            return found
        raise NotFound(f"{self._domain} has no such alias.")

    def _local_part(self, text: str) -> str:
        name, at, host = text.lower().partition("@")
        try:
            is_own = not at or ascii_name(host).removesuffix(".") == self._domain
        except ValueError:
            is_own = False
        if is_own and name in ("", CATCH_ALL):
            return CATCH_ALL
        if is_own and LOCAL_PART.fullmatch(name):
            return name
        raise Invalid("name", f"must be what comes before @{self._domain}: letters, digits and . _ + - ' = &, or *")

    def _check(self, name: str, recipients: Sequence[str], others: Sequence[Alias]) -> None:
        table = {each.name: each.recipients for each in others}
        if name in table:
            raise Conflict(f"{name}@{self._domain} is forwarded already. Change that alias.", code="alias_exists")
        table[name] = recipients
        waiting, seen = list(recipients), set()
        while waiting:
            local, _, host = waiting.pop().lower().rpartition("@")
            taker = local if local in table else CATCH_ALL
            if host != self._domain or taker in seen:
                continue
            if taker == name:
                raise Invalid("recipients", f"mail to {local}@{host} would come back to this alias, in a loop")
            seen.add(taker)
            waiting += table.get(taker, ())

    def _shown(self, alias: Alias) -> ShownAlias:
        return ShownAlias(domain=self._domain, **asdict(alias))

    def _log(self, action: Action, name: str, before: Alias | None, after: Alias | None) -> None:
        old, new = ({"name": it.name, "recipients": list(it.recipients)} if it else None for it in (before, after))
        said = f"{action.capitalize()} the alias {name}@{self._domain}"
        record(self._ctx, self._subject, action, said, old=old, new=new)
