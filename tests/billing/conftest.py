import pytest

from tests.fakes.stripe import KEY, WEBHOOK_SECRET, Stripe
from tests.harness.billing import Customer


@pytest.fixture
def fake_stripe():
    with Stripe() as fake:
        yield fake


@pytest.fixture
def stripe(siteops, fake_stripe):
    values = {"base_url": fake_stripe.url, "secret_key": KEY, "webhook_secret": WEBHOOK_SECRET}
    values["publishable_key"] = "pk_test_1"
    siteops.configure(**{f"provider_payments_{name}": value for name, value in values.items()})
    return fake_stripe


@pytest.fixture
def customer(siteops):
    """Their invoices are drawn in Helvetica, which is quick."""
    siteops.configure(font_folders=[])
    return Customer(siteops)


@pytest.fixture
def invoiced(customer):
    customer.renew()
    return customer
