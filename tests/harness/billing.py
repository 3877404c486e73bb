"""A customer with a plan."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from siteops_core.base.clock import as_text, now


class Customer:
    """An account with an owner, on a plan of 240.00 a year that was due an hour ago."""

    def __init__(self, siteops, name="Acme", /, **plan):
        self.siteops, self.account_id = siteops, siteops.account(name)
        self.owner = siteops.user(account=self.account_id, level="full-billing")
        self.terms = {"name": "Basic", "price": "240", "next_renewal": as_text(now() - timedelta(hours=1))}
        self.set_plan(**plan)

    def set_plan(self, expect=200, **changes):
        terms = self.terms | changes
        self.terms = terms if expect == 200 else self.terms
        return self.siteops.admin.put(f"/accounts/{self.account_id}/plan", {"plan": terms}, expect=expect)

    @property
    def plan(self):
        return self.owner.get(f"/accounts/{self.account_id}")["account"]["plan"]

    @property
    def invoices(self):
        """Oldest first."""
        listed = self.owner.get(f"/invoices?account_id={self.account_id}")
        return [self.owner.get(f"/invoices/{each['order_id']}") for each in reversed(listed)]

    @property
    def invoice(self):
        (only,) = self.invoices
        return only

    @property
    def methods(self):
        return self.owner.get("/billing")["payment_methods"]

    def renew(self):
        self.siteops.run_recurring("renewals")
        return self.invoices[-1]

    def save(self, card):
        return self.owner.post("/billing/payment-methods", {"source_id": card})["token"]

    def add_bank(self, stripe, *, instantly=False):
        setup_id = self.owner.post("/billing/ach/setup-intent")["setup_intent_id"]
        stripe.enter_bank_account(setup_id, instantly=instantly)
        return self.owner.post("/billing/ach/payment-method", {"setup_intent_id": setup_id})["token_id"]

    def pay(self, expect=200, **method):
        return self.owner.post("/billing/pay-invoice", {"value": self.invoice["order_id"], **method}, expect=expect)

    def mail(self):
        return [each for each in self.siteops.mail() if self.owner.email in each["To"]]

    def subjects(self):
        """Up to the sender's name."""
        return [each["Subject"].partition(" from ")[0] for each in self.mail()]


def text_of(mail):
    return mail.get_body(["plain"]).get_content()


def alerts(siteops):
    return [each for each in siteops.mail() if each["To"] == siteops.admin.email]


def at_once(*calls):
    line = threading.Barrier(len(calls))

    def start(call):
        line.wait()
        return call()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(start, calls))
