"""What every payments driver must do."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

import pytest

from siteops_core.sdk.errors import CredentialsRefused, VendorRefused
from siteops_core.sdk.payments import MethodKind, PaymentOrder, Payments, PaymentState
from siteops_core.sdk.testing.driver import DriverContract, needs


class PaymentsContract(DriverContract):
    """At the fake, a browser has entered the two cards named here. The second can be saved, and declines charges."""

    good_card = "pm_card_visa"
    declining_card = "pm_card_chargeCustomerFail"

    def reads(self) -> Mapping[str, Callable[[Any], object]]:
        return {
            **super().reads(),
            "payment": lambda driver: driver.payment("any"),
            "has_customer": lambda driver: driver.has_customer("any"),
            "method": lambda driver: driver.method("any"),
        }

    @pytest.fixture
    def order(self, driver: Payments) -> PaymentOrder:
        needs(driver, "add_customer", "save_card", "prepare_payment", "confirm_payment", "payment", "cancel_payment")
        customer_id = driver.add_customer("Contract", "contract@example.net", "customer")
        return PaymentOrder(
            customer_id=customer_id,
            method_id=driver.save_card(customer_id, self.good_card).id,
            kind=MethodKind.CARD,
            amount=Decimal("12.50"),
            currency="USD",
            description="Invoice 1",
            reference="1",
        )

    def test_a_key_makes_one_payment_which_waits_to_be_confirmed(self, driver: Payments, order: PaymentOrder) -> None:
        first, again = driver.prepare_payment(order, "key"), driver.prepare_payment(order, "key")
        assert first.id == again.id != driver.prepare_payment(order, "other").id
        assert driver.payment(first.id).state is PaymentState.PREPARED

    def test_a_paid_payment_stays_paid(self, driver: Payments, order: PaymentOrder) -> None:
        payment_id = driver.prepare_payment(order, "key").id
        states = [driver.confirm_payment(payment_id, order, key).state for key in ("first", "first", "second")]
        assert {*states, driver.cancel_payment(payment_id).state} == {PaymentState.SUCCEEDED}

    def test_a_key_refunds_once(self, driver: Payments, order: PaymentOrder) -> None:
        needs(driver, "refund_payment")
        payment_id = driver.confirm_payment(driver.prepare_payment(order, "key").id, order, "confirm").id

        refunded = [driver.refund_payment(payment_id, Decimal(2), key).refunded for key in ("one", "one", "two")]

        assert refunded == [2, 2, 4]

    def test_a_cancelled_payment_cannot_be_charged(self, driver: Payments, order: PaymentOrder) -> None:
        payment_id = driver.prepare_payment(order, "key").id
        assert driver.cancel_payment(payment_id).state is PaymentState.CANCELLED
        assert driver.confirm_payment(payment_id, order, "late").state is PaymentState.CANCELLED

    def test_a_decline_says_why(self, driver: Payments, order: PaymentOrder) -> None:
        order = replace(order, method_id=driver.save_card(order.customer_id, self.declining_card).id)
        declined = driver.confirm_payment(driver.prepare_payment(order, "key").id, order, "confirm")
        assert declined.state is PaymentState.FAILED and declined.reason

    def test_a_card_belongs_to_one_customer_until_it_is_removed(self, driver: Payments, order: PaymentOrder) -> None:
        with pytest.raises(VendorRefused):
            driver.save_card(driver.add_customer("Other", "other@example.net", "other"), order.method_id)
        driver.remove_method(order.method_id)
        driver.remove_method(order.method_id)
        assert driver.method(order.method_id).customer_id == ""

    def test_a_customer_is_known_and_no_other(self, driver: Payments, order: PaymentOrder) -> None:
        needs(driver, "has_customer")
        assert (driver.has_customer(order.customer_id), driver.has_customer("unknown")) == (True, False)

    def test_a_saved_card_names_its_customer(self, driver: Payments, order: PaymentOrder) -> None:
        assert driver.save_card(order.customer_id, self.declining_card).customer_id == order.customer_id

    def test_an_unsigned_webhook_is_refused(self, driver: Payments) -> None:
        needs(driver, "read_webhook")
        with pytest.raises(CredentialsRefused):
            driver.read_webhook(b"{}", {})
