from sqlalchemy import select

from siteops_core.base.checks import Unwell, check
from siteops_core.base.installation import Installation
from siteops_core.billing.invoices.fonts import FontMissing, fonts_for, printable
from siteops_core.billing.invoices.models import BillingAddress
from siteops_core.organization.accounts.models import Account


@check("invoice fonts")
def check_fonts(installation: Installation) -> str:
    """Only the names of billed accounts and the billing addresses count, so whoever bills nobody needs no font."""
    with installation.reading() as ctx:
        names = [name for name, plan in ctx.db.execute(select(Account.name, Account.plan)) if plan.get("next_renewal")]
        names += [part for address in ctx.db.scalars(select(BillingAddress.address)) for part in address.values()]
    try:
        fonts = fonts_for(installation, printable("".join(names)))
    except FontMissing as missing:
        raise Unwell(missing.message) from None
    return ", ".join(file.stem for file in (fonts.regular, *fonts.fallbacks)) if fonts else "Helvetica"
