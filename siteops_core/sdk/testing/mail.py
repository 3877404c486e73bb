"""What forwarders and senders must both do."""

from collections.abc import Callable, Mapping
from typing import Any

import pytest

from siteops_core.sdk.errors import VendorRefused
from siteops_core.sdk.mail import EventSearch, MailService
from siteops_core.sdk.testing.driver import DriverContract, needs

NAME = "contract.example"


class MailContract(DriverContract):
    """`driver` starts each test with no domains."""

    def reads(self) -> Mapping[str, Callable[[Any], object]]:
        return {
            **super().reads(),
            "mail_domain": lambda driver: driver.mail_domain(NAME),
            "events": lambda driver: driver.events(NAME, EventSearch()),
        }

    def test_a_domain_is_added_checked_and_removed(self, driver: MailService) -> None:
        needs(driver, "mail_domain", "add_mail_domain", "check_mail_domain", "remove_mail_domain")
        assert driver.mail_domain(NAME) is None
        added = driver.add_mail_domain(NAME)
        assert (added.name, added.state) == (NAME, "unverified")
        records = [*added.receiving_records, *added.sending_records]
        assert records and all(f".{each.name}".endswith(f".{NAME}") for each in records)
        assert all(each.priority is not None for each in records if each.type == "MX")
        assert driver.check_mail_domain(NAME).id == added.id
        for _ in range(2):
            driver.remove_mail_domain(NAME)
        assert driver.mail_domain(NAME) is None

    def test_a_page_of_another_domain_is_refused(self, driver: MailService) -> None:
        needs(driver, "add_mail_domain", "events")
        for name in (NAME, "other.example"):
            driver.add_mail_domain(name)
        foreign = driver.events("other.example", EventSearch(limit=1)).next or "no-such-page"
        with pytest.raises(VendorRefused):
            driver.events(NAME, EventSearch(page=foreign))
