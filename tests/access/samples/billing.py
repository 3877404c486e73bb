"""Plans, invoices, payment methods and reports."""

from datetime import timedelta

from siteops_core.base.caller import Right
from siteops_core.base.clock import now
from siteops_core.billing.invoices.models import CreditNote
from tests.access import OWNER_ONLY, Sample, record
from tests.access.samples.providers import shared_fake
from tests.fakes.stripe import KEY, WEBHOOK_SECRET, Stripe


def stripe(tenant):
    return shared_fake(tenant, "payments", Stripe, secret_key=KEY, webhook_secret=WEBHOOK_SECRET)


@record("invoice_id", Right.VIEW_BILLING)
def invoice(tenant):
    tenant.siteops.configure(font_folders=[])
    plan = {"name": tenant.mark(Right.VIEW_BILLING), "price": "10", "next_renewal": str(now() - timedelta(days=1))}
    tenant.siteops.admin.put(f"/accounts/{tenant.account_id}/plan", {"plan": plan})
    tenant.owner.put("/billing/update", {"address": {"phone": tenant.mark(OWNER_ONLY)}})
    tenant.siteops.run_recurring("renewals")
    return tenant.owner.get("/invoices")[0]["order_id"]


@record("credit_note_id", Right.VIEW_BILLING)
def credit_note(tenant):
    invoice_id, reason = tenant["invoice_id"], tenant.mark(Right.VIEW_BILLING)
    with tenant.siteops.installation.writing() as ctx:
        ctx.db.add(note := CreditNote(number=invoice_id, invoice_id=invoice_id, total=1, taxes=[], reason=reason))
    return note.credit_note_id


@record("method_token", OWNER_ONLY)
def card(tenant):
    source_id = stripe(tenant).card(last4=tenant.mark(OWNER_ONLY))
    return tenant.owner.post("/billing/payment-methods", {"source_id": source_id})["token"]


@record("bank_setup", OWNER_ONLY)
def bank_setup(tenant):
    fake = stripe(tenant)
    fake.enter_bank_account(setup_id := tenant.owner.post("/billing/ach/setup-intent")["setup_intent_id"])
    return setup_id


@record("bank_token", OWNER_ONLY)
def bank_account(tenant):
    return tenant.owner.post("/billing/ach/payment-method", {"setup_intent_id": tenant["bank_setup"]})["token_id"]


@record("scheduled_report_id", OWNER_ONLY)
def scheduled_report(tenant):
    schedule = {"site_ids": [tenant["site_id"]], "recipient": f"{tenant.mark(OWNER_ONLY)}@example.test"}
    return tenant.owner.post("/scheduled-reports", schedule)["id"]


_REPORT = {"site_ids": ["{site_id}"], "recipient": "guest@example.test"}
_WANTED = {"subscription": {"account_id": "{account_id}", "plan": {"name": "Large"}}}
SAMPLES = {
    "PUT /billing/tax": Sample({"country": "DE"}),
    "POST /accounts/{account_id}/export": Sample({"async": True}),
    "POST /accounts/{account_id}/erase": Sample(answers=409),
    "PUT /accounts/{account_id}/tax": Sample({"tax_number": "DE136695976"}),
    "POST /accounts/{account_id}/plan/preview": Sample({"plan": {"price": "5"}}),
    "PUT /billing/update": Sample({"address": {"city": "Leeds"}}),
    "POST /billing/pay-invoice": Sample({"value": "{invoice_id}", "payment_id": "{method_token}"}),
    "POST /billing/payment-methods": Sample({"source_id": "pm_card_visa"}),
    "POST /billing/ach/payment-method": Sample({"setup_intent_id": "{bank_setup}"}),
    "POST /billing/ach/verify": Sample({"token_id": "{bank_token}", "amounts": [32, 45]}),
    "POST /billing/cancel-plan": Sample(_WANTED),
    "POST /billing/request-plan-changes": Sample(_WANTED),
    "POST /billing/webhook": Sample({}),
    "POST /report/default-recipient": Sample(_REPORT),
    "POST /report/preview": Sample(_REPORT),
    "POST /report/send": Sample(_REPORT),
    "POST /scheduled-reports": [Sample(_REPORT), Sample({"account_id": "{account_id}", "recipient": "a@example.test"})],
    "PUT /scheduled-reports/{scheduled_report_id}": Sample(_REPORT),
    "POST /email/subscription": Sample(query={"id": "{person_id}", "token": "guessed"}),
}
