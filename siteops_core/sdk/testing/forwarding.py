"""What every forwarding driver must do."""

from collections.abc import Callable, Mapping
from typing import Any

from siteops_core.sdk.forwarding import CATCH_ALL, Forwarding
from siteops_core.sdk.testing.driver import needs
from siteops_core.sdk.testing.mail import NAME, MailContract


def _listed(driver: Forwarding, domain: str = NAME) -> dict[str, list[str]]:
    return {each.name: list(each.recipients) for each in driver.aliases(domain)}


class ForwardingContract(MailContract):
    def reads(self) -> Mapping[str, Callable[[Any], object]]:
        return {**super().reads(), "aliases": lambda driver: driver.aliases(NAME)}

    def test_a_new_domain_forwards_nothing(self, driver: Forwarding) -> None:
        needs(driver, "add_mail_domain", "aliases")
        driver.add_mail_domain(NAME)
        assert _listed(driver) == {}

    def test_aliases_read_back_as_they_were_written(self, driver: Forwarding) -> None:
        needs(driver, "add_mail_domain", "aliases", "add_alias")
        driver.add_mail_domain(NAME)
        wanted = {CATCH_ALL: ["rest@example.net"], "o'neil.sales+eu": ["o'neil@example.net", "b@example.org"]}
        for name, recipients in wanted.items():
            assert driver.add_alias(NAME, name, recipients).name == name
        assert _listed(driver) == wanted

    def test_an_alias_is_changed_and_removed(self, driver: Forwarding) -> None:
        needs(driver, "add_mail_domain", "aliases", "add_alias", "change_alias", "remove_alias")
        driver.add_mail_domain(NAME)
        alias = driver.add_alias(NAME, "sales", ["a@example.net"])
        changed = driver.change_alias(NAME, alias, "shop", ["b@example.net"])
        assert _listed(driver) == {"shop": ["b@example.net"]}
        for _ in range(2):
            driver.remove_alias(NAME, changed)
        assert _listed(driver) == {}

    def test_domains_with_like_names_keep_their_aliases_apart(self, driver: Forwarding) -> None:
        needs(driver, "add_mail_domain", "aliases", "add_alias")
        domains = (NAME, f"sub.{NAME}", f"my{NAME}", f"{NAME}.net")
        for number, domain in enumerate(domains):
            driver.add_mail_domain(domain)
            driver.add_alias(domain, CATCH_ALL, [f"owner{number}@example.net"])
        for number, domain in enumerate(domains):
            assert _listed(driver, domain) == {CATCH_ALL: [f"owner{number}@example.net"]}
