import pytest
from playwright.sync_api import expect

from tests.harness.billing import alerts

pytestmark = pytest.mark.one_database

# Stands in for Stripe.js, in the browser. What is typed is the id of a card at the fake processor.
STRIPE_JS = """globalThis.Stripe = () => {
    const input = Object.assign(document.createElement("input"), { ariaLabel: "Card" });
    return {
        elements: () => ({ create: () => ({ mount: (holder) => holder.append(input) }) }),
        createPaymentMethod: async () => ({ paymentMethod: { id: input.value } }),
        confirmCardSetup: async () => ({ setupIntent: { payment_method: input.value } }),
        collectBankAccountForSetup: async () => ({ setupIntent: { status: "requires_confirmation" } }),
        confirmUsBankAccountSetup: () => enterBankAccount().then(() => ({})),
    };
};"""


@pytest.fixture
def payer(visit, stripe, invoiced):
    dashboard = visit(invoiced.owner)
    script = {"body": STRIPE_JS, "content_type": "text/javascript"}
    dashboard.page.route("https://js.stripe.com/v3/", lambda route: route.fulfill(**script))
    return dashboard


def test_an_owner_pays_with_a_new_card_after_one_is_declined(payer, stripe, invoiced):
    payer.open("/billing")
    payer.follow("No. 1")
    payer.press("Pay $240.00")

    payer.submit("Pay $240.00", {"Card": stripe.card("declines")})
    expect(payer.main.get_by_role("alert")).to_contain_text("insufficient funds")
    payer.expect_refusal(400)
    payer.submit("Pay $240.00", {"Card": stripe.card()})

    expect(payer.main).to_contain_text("Completed")
    assert [charge["amount"] for charge in stripe.charges] == [24000]
    with payer.page.expect_download() as download:
        payer.press("PDF")
    assert download.value.path().read_bytes().startswith(b"%PDF")


def test_a_saved_card_whose_bank_asks_first_pays_once_the_owner_is_back(payer, stripe, invoiced):
    payer.page.route(f"{stripe.url}/bank/*", lambda route: route.fulfill(body="The bank's page"))
    payer.open("/billing")
    payer.follow("Add card")
    payer.submit("Save card", {"Card": stripe.card("authenticates", last4="3155")})
    expect(payer.row("Visa ending in 3155")).to_contain_text("Primary")

    payer.follow("No. 1")
    payer.press("Pay $240.00")
    payer.submit("Pay $240.00")
    payer.page.wait_for_url("**/bank/*")
    stripe.settle()
    payer.page.goto(f"{payer.url}/#/invoices/{invoiced.invoice['order_id']}")

    expect(payer.main).to_contain_text("Completed")


def test_an_owner_adds_a_bank_account_and_an_administrator_confirms_it(siteops, visit, payer, stripe, invoiced):
    payer.page.expose_function("enterBankAccount", lambda: stripe.enter_bank_account([*stripe.setups][-1]))
    payer.open("/billing")
    payer.follow("Add bank account")

    payer.page.get_by_label("I authorise").check()
    payer.submit("Choose account", {"Account holder": "Corner Bakery"})

    expect(payer.row("First Bank ending in 6789")).to_contain_text("Not verified")

    operator = visit(siteops.admin)
    operator.open("/billing")
    operator.press("Verify First Bank ending in 6789")
    operator.submit("Verify", {"From the bank statement": "0.32 0.45"})
    expect(operator.dialog.get_by_role("alert")).to_contain_text("Give two amounts in cents")
    operator.submit("Verify", {"From the bank statement": "32 45"})
    expect(operator.row("First Bank")).to_have_count(0)
    assert invoiced.methods[0]["verified"]


def test_an_account_takes_its_terms_from_a_plan_on_offer(siteops, visit, customer):
    dashboard = visit(siteops.admin)
    dashboard.open("/configuration")
    dashboard.press("Add plan")
    dashboard.submit("Save plan", {"Name": "Plus", "Price": "19.5", "For": "a month", "Sites": 3})
    expect(dashboard.row("Plus")).to_contain_text("$19.50 a month")
    dashboard.press("Edit Sites beyond a plan")
    dashboard.submit("Save price", {"Price": 20})
    expect(dashboard.row("Sites beyond")).to_contain_text("$20.00 a year for each one")

    dashboard.open(f"/accounts/{customer.account_id}")
    dashboard.press("Edit plan")
    dashboard.submit("Save plan", {"Start from": "Plus"})

    expect(dashboard.main).to_contain_text("$19.50 a month")
    expect(dashboard.main).to_contain_text("of 3")
    dashboard.open("/configuration")
    dashboard.press("Edit brand")
    dashboard.submit("Save brand", {"Name": "Harbour Hosting"})
    expect(dashboard.page).to_have_title("Configuration · Harbour Hosting")


def test_an_operator_changes_a_price_and_keeps_the_rest_of_the_plan(siteops, visit, customer):
    customer.set_plan(auto_pay="true", addons=[{"name": "Mail", "quantity": 2, "price": "5"}], limits={"sites": 3})
    before, dashboard = customer.plan, visit(siteops.admin)
    dashboard.open(f"/accounts/{customer.account_id}")

    dashboard.press("Edit plan")
    dashboard.submit("Save plan", {"Price": "300"})

    expect(dashboard.main).to_contain_text("$300.00 a year")
    assert customer.plan == before | {"price": customer.plan["price"]}


def test_the_plan_dialog_shows_the_next_invoice_and_saves_what_it_shows(siteops, visit, customer):
    offers = [{"name": "Basic", "price": "49.99", "interval": 1}]
    siteops.admin.post("/configurations", {"configurations": {"hosting_plans": offers}})
    customer.set_plan(price="49.99", interval=1)
    dashboard = visit(siteops.admin)
    dashboard.open(f"/accounts/{customer.account_id}")
    dashboard.press("Edit plan")
    dialog = dashboard.page.get_by_role("dialog")

    dialog.get_by_label("For", exact=True).select_option("12")
    expect(dialog.get_by_label("Price", exact=True)).to_have_value("599.88")
    dialog.get_by_label("Price", exact=True).fill("49.99")
    dashboard.press("Add an add-on, charge or credit")
    dialog.get_by_label("Item", exact=True).fill("Mailboxes")
    dialog.get_by_label("Item price").fill("3.06")
    dialog.get_by_label("Item price").blur()
    expect(dialog).to_contain_text("Total$53.05")
    dashboard.submit("Save plan")
    expect(dashboard.main).to_contain_text("Total$53.05")

    dashboard.press("Edit plan")
    assert customer.renew()["total"] == "53.05"
    dashboard.submit("Save plan")
    expect(dialog.get_by_role("alert")).to_contain_text("changed after you opened it")
    dashboard.expect_refusal(409)


def test_an_operator_sets_up_tax_and_refunds_part_of_an_invoice(siteops, visit, customer):
    dashboard = visit(siteops.admin)
    dashboard.open("/billing")
    dashboard.press("Set up tax")
    dashboard.submit("Save details", {"Country": "Ireland", "Your tax number": "IE6433435F"})
    dashboard.press("Add rate")
    dashboard.submit("Save rate", {"Name": "VAT", "Percent": 23})
    expect(dashboard.row("VAT")).to_contain_text("23%")

    dashboard.open(f"/invoices/{customer.renew()['order_id']}")
    expect(dashboard.main).to_contain_text("VAT 23%$55.20")
    dashboard.choose("Invoice actions", "Mark as paid")
    dashboard.submit("Mark as paid")
    dashboard.press("Refund")
    dashboard.submit("Refund", {"Amount, with tax": "12.30", "Reason": "An hour offline"})

    expect(dashboard.row("CN-1")).to_contain_text("$12.30")
    assert customer.invoice["credit_notes"][0]["net"] == "10.00"


def test_an_owner_asks_for_a_change_and_a_cancellation(siteops, visit, customer):
    dashboard = visit(customer.owner)
    dashboard.open("/billing")
    dashboard.choose("Plan actions", "Ask for a change")
    dashboard.submit("Send request", {"Plan": "Large"})
    expect(dashboard.page.get_by_role("dialog")).to_have_count(0)
    dashboard.choose("Plan actions", "Ask to cancel")
    dashboard.submit("Send request")
    expect(dashboard.page.get_by_role("dialog")).to_have_count(0)

    assert [each["Subject"] for each in alerts(siteops)] == [
        f"Acme asks to {verb} its plan" for verb in ("change", "cancel")
    ]


def test_an_operator_follows_a_failed_refund_from_the_overview_and_settles_it(siteops, visit, stripe, invoiced):
    invoiced.pay(source_id=stripe.card())
    siteops.admin.post(f"/invoices/{invoiced.invoice['order_id']}/refund", {"amount": 40})
    stripe.send_refund_back()
    siteops.run_recurring("refunds")

    dashboard = visit(siteops.admin)
    dashboard.open("/")
    dashboard.main.get_by_role("link", name="Acme").click()
    expect(dashboard.main).to_contain_text("A refund of $40.00 was sent back")
    dashboard.press("Paid another way")
    dashboard.submit("Record as paid")

    expect(dashboard.main).not_to_contain_text("was sent back")
    assert invoiced.invoice["refund_owed"] == "0.00"
