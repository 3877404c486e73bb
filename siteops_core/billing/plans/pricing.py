"""What a renewal costs. Each line is rounded once, and the total is the sum of the lines."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from siteops_core.billing.formats import Formats
from siteops_core.billing.plans.money import ZERO, rounded
from siteops_core.billing.plans.schemas import Addon, BillingMode, Item, Plan, PlanLimits
from siteops_core.organization.configuration.schemas import HostingPlan, SharedConfiguration, UnitPrice

GIB = 1024**3
CARRIED_FORWARD = "Credit carried forward"
TOO_SMALL = "Balance carried forward"


@dataclass(frozen=True)
class Use:
    sites: int = 0
    storage: int = 0
    """Bytes."""
    visits: int = 0
    managed_sites: int = 0


@dataclass(frozen=True)
class Line:
    name: str
    details: str
    quantity: Decimal
    unit_price: Decimal
    total: Decimal


@dataclass(frozen=True)
class Bill:
    lines: Sequence[Line]
    credit_left: Decimal = ZERO
    debt_left: Decimal = ZERO

    @property
    def total(self) -> Decimal:
        return total_of(self.lines)


def total_of(lines: Sequence[Line]) -> Decimal:
    return sum((line.total for line in lines), ZERO)


@dataclass(frozen=True)
class PriceList:
    configured: SharedConfiguration
    currency: str
    formats: Formats = field(default_factory=Formats)
    smallest_charge: Decimal = ZERO

    def bill(self, plan: Plan, use: Use) -> Bill:
        lines = [
            *self.recurring(plan, use),
            *self.overage(plan, use),
            *(self._line(each.name, "One-time charge", each.quantity, each.price) for each in plan.charges),
            *(self._line(each.name, "Credit", each.quantity, -each.price) for each in plan.credits),
        ]
        if 0 < (debt := total_of(lines)) < self.smallest_charge:
            said = "Too small to charge, so it is added to your next invoice"
            return Bill([*lines, self._line(TOO_SMALL, said, Decimal(1), -debt)], debt_left=debt)
        if (left := -total_of(lines)) <= 0:
            return Bill(lines)
        return Bill([*lines, self._line(CARRIED_FORWARD, "Taken off your next invoice", Decimal(1), left)], left)

    def recurring(self, plan: Plan, use: Use) -> list[Line]:
        """The price and the add-ons."""
        is_per_site = plan.billing_mode is BillingMode.PER_SITE
        details = f"{plan.interval} month{'s' * (plan.interval > 1)}{', per site' * is_per_site}"
        base = self._line(plan.name or "Plan", details, Decimal(use.sites if is_per_site else 1), plan.price)
        return [base, *(self._line(each.name, "Add-on", each.quantity, each.price) for each in self.addons(plan, use))]

    def addons(self, plan: Plan, use: Use) -> list[Addon]:
        if not use.managed_sites:
            return plan.addons
        cost, count = self.configured.maintenance_pricing.cost, Decimal(use.managed_sites)
        return [Addon.model_construct(name="Managed sites", quantity=count, price=cost, required=True), *plan.addons]

    def overage(self, plan: Plan, use: Use) -> Iterator[Line]:
        if plan.billing_mode is BillingMode.PER_SITE:
            return
        prices, limits, plain = self.configured.usage_pricing, plan.limits, self.formats.number
        meters: list[tuple[str, str, Decimal, Decimal | None, UnitPrice]] = [
            ("Extra sites", "sites", Decimal(use.sites), limits.sites, prices.sites),
            ("Extra storage", "GB", Decimal(use.storage) / GIB, limits.storage, prices.storage),
            ("Extra traffic", "visits", Decimal(use.visits), limits.visits, prices.traffic),
        ]
        for name, unit, used, limit, price in meters:
            if limit is not None and used > limit:
                details = f"{plain(Decimal(math.ceil(used * 100)) / 100)} {unit}, {plain(limit)} included"
                details += f"; billed per {plain(price.quantity)} {unit}" * (price.quantity != 1)
                blocks = Decimal(math.ceil((used - limit) / price.quantity))
                total = rounded(blocks * price.cost * plan.interval / price.interval, self.currency)
                yield Line(name, details, blocks, round(price.cost * plan.interval / price.interval, 4), total)

    def cheapest(self, plan: Plan, use: Use) -> Plan:
        """`plan` with the name, price and limits of the catalogue plan that costs least. A tie changes nothing."""
        if not self.configured.hosting_plans or plan.billing_mode is BillingMode.PER_SITE:
            return plan
        return min(
            (self._as_offered(plan, offer) for offer in self.configured.hosting_plans),
            key=lambda each: (each.price + total_of(list(self.overage(each, use))), each.name != plan.name),
        )

    def price_after_change(self, old: Plan, new: Plan) -> Decimal:
        """A catalogue plan's price follows its interval, if nothing else of it changed."""
        offer = next((each for each in self.configured.hosting_plans if each.name == new.name), None)
        if offer is None or (new.name, new.price) != (old.name, old.price) or new.interval == old.interval:
            return new.price
        if old.price == self._as_offered(old, offer).price:
            return self._as_offered(new, offer).price
        return rounded(old.price * new.interval / old.interval, self.currency)

    def _as_offered(self, plan: Plan, offer: HostingPlan) -> Plan:
        price = rounded(offer.price * plan.interval / offer.interval, self.currency)
        limits = PlanLimits(sites=offer.limits.sites, storage=offer.limits.storage, visits=offer.limits.visits)
        return plan.model_copy(update={"name": offer.name, "price": price, "limits": limits})

    def _line(self, name: str, details: str, quantity: Decimal, price: Decimal) -> Line:
        return Line(name, details, quantity, price, rounded(quantity * price, self.currency))


def renewed(plan: Plan, bill: Bill) -> Plan:
    """The plan once `bill` is issued."""
    assert plan.next_renewal
    charges = [Item(name=TOO_SMALL, price=bill.debt_left)] if bill.debt_left else []
    credits = [Item(name=CARRIED_FORWARD, price=bill.credit_left)] if bill.credit_left else []
    return plan.model_copy(
        update={"next_renewal": plan.renewal_after(plan.next_renewal), "charges": charges, "credits": credits}
    )
