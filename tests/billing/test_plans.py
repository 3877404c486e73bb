import pytest

from siteops_core.base.clock import as_text, now
from siteops_core.billing.plans.periods import months_later
from siteops_core.organization.accounts.models import Account
from tests.billing.test_pricing import LARGE, SMALL
from tests.harness.billing import Customer, alerts, text_of
from tests.harness.providers import add_provider

pytestmark = pytest.mark.one_database


@pytest.fixture
def catalogue(siteops):
    siteops.admin.post("/configurations", {"configurations": {"hosting_plans": [SMALL, LARGE]}})


def test_a_plan_reads_back_with_its_usage_and_saves_again_unchanged(siteops, customer):
    siteops.sync(siteops.add_site(account=customer.account_id), storage=2048, visits=7)
    own_host = add_provider(customer.owner, "host_a", api="key")
    siteops.add_site(account=customer.account_id, provider="host_a", provider_id=own_host)
    customer.set_plan(auto_pay=True, addons=[{"name": "CDN", "quantity": "2", "price": 5.5}])
    plan = customer.plan

    assert (plan["auto_pay"], plan["auto_switch"], plan["billing_user_id"]) == ("true", "false", customer.owner.user_id)
    assert plan["usage"] == {"sites": 1, "storage": 2048, "visits": 7}
    assert plan["addons"] == [
        {"name": "Managed sites", "quantity": "1", "price": "2", "required": True},
        {"name": "CDN", "quantity": "2", "price": "5.5"},
    ]
    customer.set_plan(**plan)
    assert customer.plan == plan
    assert [each["total"] for each in customer.owner.get("/subscriptions")] == ["253.00"]


@pytest.mark.parametrize(
    "change",
    [
        {"price": "-1"},
        {"price": "NaN"},
        {"interval": 5},
        {"next_renewal": "soon"},
        {"next_renewal": "20270201"},
        {"next_renewal": 2027},
        {"additional_emails": "a@example.test, b"},
        {"credits": [{"name": "Refund", "price": "-5"}]},
        {"billing_user_id": 999_999},
    ],
    ids=str,
)
def test_a_bad_plan_is_refused_by_field_and_changes_nothing(customer, change):
    before = customer.plan
    assert f"plan.{next(iter(change))}" in customer.set_plan(expect=400, **change)["message"]
    assert customer.plan == before


def test_saving_a_plan_leaves_its_status(siteops, customer):
    with siteops.installation.writing() as ctx:
        ctx.db.get_one(Account, customer.account_id).plan = customer.terms | {"status": "trial"}
    customer.set_plan(price="100", status="other")
    assert (customer.plan["price"], customer.plan["status"]) == ("100", "trial")


def test_naming_a_billing_user_makes_them_the_owner(siteops, customer):
    heir = siteops.user(account=customer.account_id, level="sites-only")
    customer.set_plan(billing_user_id=heir.user_id)
    assert [each["name"] for each in heir.get("/billing")["subscriptions"]] == ["Acme"]
    assert customer.owner.get("/billing")["subscriptions"] == []


def test_a_catalogue_price_follows_the_interval_there_and_back(customer, catalogue):
    customer.set_plan(**LARGE)
    customer.set_plan(interval=1)
    assert customer.plan["price"] == "29.17"
    customer.set_plan(interval=12, price="29.17")
    assert customer.plan["price"] == "350.00"


def test_auto_switch_moves_the_plan_before_it_is_invoiced(siteops, customer, catalogue):
    siteops.sync(siteops.add_site(account=customer.account_id), storage=25 * 2**30, visits=150_000)
    customer.set_plan(**SMALL, auto_switch="true", addons=[{"name": "CDN", "price": "5"}])
    assert [(each["name"], each["total"]) for each in customer.renew()["line_items"]] == [
        ("Large", "$350.00"),
        ("CDN", "$5.00"),
    ]
    assert (customer.plan["name"], customer.plan["auto_switch"]) == ("Large", "true")


def test_an_imported_plan_that_cannot_be_read_is_never_billed_and_holds_up_nobody(siteops, customer):
    odd = Customer(siteops, "Odd")
    with siteops.installation.writing() as ctx:
        ctx.db.get_one(Account, odd.account_id).plan = odd.terms | {"interval": 24, "addons": [{}]}
    assert customer.renew()["total"] == "240.00"
    assert (odd.invoices, odd.plan["name"], odd.plan["next_renewal"]) == ([], "Basic", "")


def test_the_forecast_holds_twelve_months_of_prices_and_addons(siteops, customer):
    months = [months_later(now(), ahead, day=31) for ahead in range(1, 13)]
    extra = [{"name": "Extra", "price": "10"}]
    customer.set_plan(price="60", interval=3, next_renewal=as_text(months[0]), addons=extra, charges=extra)
    Customer(siteops, "Other", next_renewal=as_text(months[3]))
    Customer(siteops, "Unbilled", next_renewal="")
    own, everyones = (each.get("/upcoming_subscriptions") for each in (customer.owner, siteops.admin))

    assert list(own["revenue"]) == [f"{each:%b %Y}" for each in months]
    assert list(own["revenue"].values()) == ["70.00", "0.00", "0.00"] * 4
    fourth = f"{months[3]:%b %Y}"
    assert (everyones["revenue"][fourth], everyones["transactions"][fourth]) == ("310.00", 2)
    assert [each["name"] for each in siteops.admin.get("/subscriptions")] == ["Acme", "Other"]


def test_asking_to_change_or_cancel_only_mails_the_operator(siteops, customer):
    before, which = customer.plan, {"account_id": customer.account_id, "name": "A lie"}
    customer.owner.post("/billing/request-plan-changes", {"subscription": which | {"plan": {"name": "Large"}}})
    customer.owner.post("/billing/cancel-plan", {"subscription": which})
    change, cancel = alerts(siteops)

    assert "Wanted plan: Large, every 12 months" in text_of(change)
    assert (cancel["Subject"], customer.plan) == ("Acme asks to cancel its plan", before)
    assert customer.owner.post("/billing/cancel-plan", {}, expect=400)["code"] == "missing_data"
