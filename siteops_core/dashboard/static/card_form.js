/** The page `/card`. Card and account numbers go from Stripe's own frames to Stripe, and this page sees only ids. */
import { api } from "./core/api.js";
import { h } from "./core/dom.js";
import { money } from "./core/format.js";
import { BRAND, resumeSession, session } from "./core/session.js";
import { applyTheme } from "./core/theme.js";
import { brand } from "./widgets/brand.js";
import { form } from "./widgets/form.js";
import { card, link, padded } from "./widgets/layout.js";
import { failed } from "./widgets/states.js";

const STRIPE_JS = "https://js.stripe.com/v3/";
const query = new URLSearchParams(location.search);
const invoiceId = Number(query.get("invoice"));
const back = invoiceId ? `./#/invoices/${invoiceId}` : "./#/billing";

async function start() {
  if (!(await resumeSession())) return location.replace(back);
  const [billing, invoice] = await Promise.all([api.get("/billing"), invoiceId && api.get(`/invoices/${invoiceId}`)]);
  const stripe = await loadStripe(billing.processor?.publishable_key);
  if (query.has("bank")) askForBankAccount(stripe);
  else askForCard(stripe, invoice);
}

function show(title, advice, options) {
  const content = form({ ...options, beside: link("Cancel", back) });
  document.title = `${title} · ${BRAND}`;
  document.body.replaceChildren(
    h("main.entrance", brand(BRAND), card(null, padded(h("div", h("h1", title), h("p.muted", advice)), content))),
  );
}

function askForCard(stripe, invoice) {
  const holder = h("div.card-number");
  const style = { base: { color: getComputedStyle(document.body).color, fontSize: "16px" } };
  const number = stripe.elements().create("card", { style });
  const title = invoice ? `Pay invoice ${invoice.order_number}` : "Add a card";
  const advice = invoice ? "The card is saved, and becomes your primary method." : "Nothing is charged now.";
  show(title, advice, {
    fields: [holder],
    submit: invoice ? `Pay ${money(invoice.total, invoice.currency)}` : "Save card",
    onSubmit: async () => location.assign(await (invoice ? pay : save)(stripe, number)),
  });
  number.mount(holder);
}

function askForBankAccount(stripe) {
  const mandate = `I authorise ${BRAND} to debit this account for my invoices, until I remove it under Billing.`;
  show("Add a US bank account", "You choose it in Stripe's window. Nothing is charged now.", {
    fields: [
      { name: "name", label: "Account holder", value: session.me.name, required: true },
      { label: mandate, type: "checkbox", required: true },
    ],
    submit: "Choose account",
    onSubmit: async ({ name }) => {
      const { client_secret: clientSecret, setup_intent_id: id } = await api.post("/billing/ach/setup-intent");
      const holder = { billing_details: { name, email: session.me.email } };
      const params = { payment_method_type: "us_bank_account", payment_method_data: holder };
      const { setupIntent } = checked(await stripe.collectBankAccountForSetup({ clientSecret, params }));
      if (setupIntent.status !== "requires_confirmation") throw new Error("No account was chosen.");
      checked(await stripe.confirmUsBankAccountSetup(clientSecret));
      await api.post("/billing/ach/payment-method", { setup_intent_id: id });
      location.assign(back);
    },
  });
}

function loadStripe(key) {
  if (!key) throw new Error("No payment processor is set up to take cards.");
  return new Promise((resolve, reject) => {
    const onerror = () => reject(new Error("The payment processor cannot be reached."));
    document.head.append(h("script", { src: STRIPE_JS, onload: () => resolve(globalThis.Stripe(key)), onerror }));
  });
}

/** Like `save`, it returns where to go next. */
async function pay(stripe, number) {
  const { paymentMethod } = checked(await stripe.createPaymentMethod({ type: "card", card: number }));
  return (await api.post("/billing/pay-invoice", { value: invoiceId, source_id: paymentMethod.id })).redirect ?? back;
}

async function save(stripe, number) {
  const { client_secret: secret } = await api.post("/billing/card/setup-intent");
  const { setupIntent } = checked(await stripe.confirmCardSetup(secret, { payment_method: { card: number } }));
  await api.post("/billing/payment-methods", { source_id: setupIntent.payment_method });
  return back;
}

function checked(result) {
  if (result.error) throw new Error(result.error.message);
  return result;
}

applyTheme();
start().catch((error) => document.body.replaceChildren(failed(error, () => location.reload())));
