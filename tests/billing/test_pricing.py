from datetime import date, timedelta
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from siteops_core.billing.formats import Formats
from siteops_core.billing.plans.money import rounded
from siteops_core.billing.plans.pricing import GIB, PriceList, Use, renewed
from siteops_core.billing.plans.schemas import Plan
from siteops_core.organization.configuration.schemas import SharedConfiguration

SMALL = {"name": "Small", "price": "240", "limits": {"sites": 1, "storage": 10, "visits": 100_000}}
LARGE = {"name": "Large", "price": "350", "limits": {"sites": 5, "storage": 50, "visits": 1_000_000}}
PRICES = PriceList(SharedConfiguration(hosting_plans=[SMALL, LARGE]), "USD")

amounts = st.decimals(0, 5000, places=4)
items = st.lists(
    st.fixed_dictionaries({"name": st.just("x"), "quantity": st.decimals(0, 9, places=2), "price": amounts}), max_size=3
)
plans = st.fixed_dictionaries(
    {
        "price": amounts,
        "interval": st.sampled_from([1, 3, 6, 12]),
        "billing_mode": st.sampled_from(["standard", "per_site"]),
        "limits": st.sampled_from([SMALL["limits"], LARGE["limits"], {}]),
        "next_renewal": st.dates(date(2000, 1, 1), date(2100, 1, 1)).map(str),
        **dict.fromkeys(["addons", "charges", "credits"], items),
    }
).map(Plan.read)
uses = st.builds(Use, st.integers(0, 50), st.integers(0, 500 * GIB), st.integers(0, 10**7), st.integers(0, 9))
some = settings(max_examples=60, deadline=None)


def totals(use, **terms):
    return [f"{line.total}" for line in PRICES.bill(Plan.read(SMALL | terms), use).lines]


def test_three_sites_25_gb_and_150_000_visits_on_a_plan_of_240_come_to_385():
    use = Use(3, 25 * GIB, 150_000)
    assert totals(use) == ["240.00", "25.00", "20.00", "100.00"]
    assert f"{PRICES.bill(Plan.read(SMALL), use).total}" == "385.00"


@pytest.mark.parametrize(
    ("use", "terms", "expected"),
    [
        (Use(1, 10 * GIB, 100_000), {}, ["240.00"]),
        (Use(1, 10 * GIB + 1), {}, ["240.00", "10.00"]),
        (Use(1, 20 * GIB + 1, 1_100_001), {}, ["240.00", "20.00", "200.00"]),
        (Use(13), {"interval": 1, "price": 20}, ["20.00", "12.50"]),
        (Use(99, 99 * GIB), {"limits": {"sites": ""}}, ["240.00"]),
        (Use(3, 99 * GIB), {"billing_mode": "per_site", "price": "19.99"}, ["59.97"]),
        (Use(managed_sites=4), {"interval": 3}, ["240.00", "8.00"]),
        (Use(), {"charges": [{"name": "Work", "quantity": "1.5", "price": "0.35"}]}, ["240.00", "0.53"]),
        (Use(), {"addons": [{"name": "Loyalty", "price": "-40"}]}, ["240.00", "-40.00"]),
        (Use(), {"credits": [{"name": "Sorry", "quantity": 2, "price": 150}]}, ["240.00", "-300.00", "60.00"]),
    ],
)
def test_each_line_is_right_to_the_cent(use, terms, expected):
    assert totals(use, **terms) == expected


def test_yen_are_whole():
    assert Formats().money(rounded(Decimal("1250.5"), "JPY"), "JPY") == "¥1,251"


@some
@given(plans, uses)
def test_a_total_is_whole_cents_and_never_negative_and_no_credit_is_lost(plan, use):
    bill, without = PRICES.bill(plan, use), PRICES.bill(plan.model_copy(update={"credits": []}), use)
    credited = sum(rounded(each.price * each.quantity, "USD") for each in plan.credits)
    following = renewed(plan, bill)

    assert bill.total >= 0 and all(line.total * 100 % 1 == 0 for line in bill.lines)
    assert bill.total - sum(each.price for each in following.credits) == without.total - credited
    assert following.charges == [] and Plan.read(following.stored()) == following


@some
@given(plans, uses, uses)
def test_using_more_never_costs_less(plan, use, more):
    both = Use(*(a + b for a, b in zip(vars(use).values(), vars(more).values(), strict=True)))
    assert PRICES.bill(plan, both).total >= PRICES.bill(plan, use).total


@some
@given(plans, uses)
def test_auto_switch_takes_the_cheapest_offer_stays_there_and_keeps_the_rest(plan, use):
    plan = plan.model_copy(update={"billing_mode": Plan().billing_mode, "credits": []})
    best = PRICES.cheapest(plan, use)
    offers = [
        PriceList(SharedConfiguration(hosting_plans=[each]), "USD").cheapest(plan, use) for each in (SMALL, LARGE)
    ]

    assert PRICES.bill(best, use).total == min(PRICES.bill(each, use).total for each in offers)
    assert PRICES.cheapest(best, use) == best
    assert best.model_copy(update={"name": plan.name, "price": plan.price, "limits": plan.limits}) == plan


@some
@given(plans)
def test_renewals_skip_no_month_and_return_to_their_day(plan):
    first = plan.next_renewal
    for step in range(1, 49):
        plan = Plan.read(renewed(plan, PRICES.bill(plan, Use())).stored())
        due = plan.next_renewal
        assert (due.year - first.year) * 12 + due.month - first.month == step * plan.interval
        is_last_day = (due + timedelta(days=1)).day == 1
        assert due.day == first.day or (due.day < first.day and is_last_day)
