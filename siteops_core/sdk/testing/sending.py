"""What every sending driver must do."""

from collections.abc import Callable, Mapping
from typing import Any

from siteops_core.sdk.sending import Sending
from siteops_core.sdk.testing.driver import needs
from siteops_core.sdk.testing.mail import NAME, MailContract


class SendingContract(MailContract):
    def reads(self) -> Mapping[str, Callable[[Any], object]]:
        return {
            **super().reads(),
            "usage": lambda driver: driver.usage(NAME, "day", 30),
            "suppressions": lambda driver: driver.suppressions(NAME, "bounces"),
        }

    def test_setting_and_removing_a_login_can_be_repeated(self, driver: Sending) -> None:
        needs(driver, "add_mail_domain", "set_smtp_login", "remove_smtp_login")
        driver.add_mail_domain(NAME)
        first, second = (driver.set_smtp_login(NAME, f"site@{NAME}", letter * 32) for letter in "ab")
        assert first == second and first.host
        for _ in range(2):
            driver.remove_smtp_login(NAME, f"site@{NAME}")

    def test_a_new_domain_has_sent_and_suppressed_nothing(self, driver: Sending) -> None:
        needs(driver, "add_mail_domain", "usage", "suppressions")
        driver.add_mail_domain(NAME)
        assert sum(each.sent for each in driver.usage(NAME, "month", 12)) == 0
        assert list(driver.suppressions(NAME, "bounces")) == []
