"""What every inbox driver must do."""

from collections.abc import Callable, Mapping
from typing import Any

import pytest

from siteops_core.sdk.inbox import Inbox
from siteops_core.sdk.testing.driver import DriverContract, needs

MAIL_ID, TEXT = "m1", "Fish & chips"


class InboxContract(DriverContract):
    """`driver`'s vendor has the mail `MAIL_ID`, which says `TEXT`."""

    def reads(self) -> Mapping[str, Callable[[Any], object]]:
        return {**super().reads(), "text_of": lambda driver: driver.text_of(MAIL_ID)}

    def test_a_mail_is_read_as_plain_text(self, driver: Inbox) -> None:
        needs(driver, "text_of")
        assert driver.text_of(MAIL_ID) == TEXT

    def test_a_webhook_without_a_signature_is_not_signed(self, driver: Inbox) -> None:
        needs(driver, "is_signed")
        assert not driver.is_signed(b"{}", {})

    @pytest.mark.parametrize("body", [b"", b"{}", b"[]", b"null", b"\xff"])
    def test_a_webhook_about_no_mail_is_none(self, driver: Inbox, body: bytes) -> None:
        needs(driver, "mail_in")
        assert driver.mail_in(body) is None
