/** The dialog for an account's plan. The service works out the next invoice after each change in it. */

import { api, basedOn } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { button, iconButton } from "../../widgets/buttons.js";
import { formDialog } from "../../widgets/dialogs.js";
import { select } from "../../widgets/fields.js";
import { valuesOf } from "../../widgets/form.js";
import { card, notice, padded } from "../../widgets/layout.js";
import { invoiceLines } from "./lines.js";
import { termsFields, termsOf } from "./terms.js";

const LISTS = { addons: "Add-on, on every invoice", charges: "Charge, once", credits: "Credit, once" };
const MODES = [["standard", "The account"], ["per_site", "Each site"]];

export async function editPlan(account, subscription) {
  const { plan } = subscription;
  const path = `/accounts/${account.account_id}/plan`;
  const { hosting_plans: offers } = await api.get("/configurations");
  const [renewalDay = "", renewalTime = "00:00:00"] = plan.next_renewal.split(" ");
  const options = [["", "Terms of its own"], ...offers.map((offer, index) => [index, offer.name])];
  const onchange = ({ target }) => target.value && takeOver(offers[target.value], target.form);
  const [preview, items] = [h("div", { ariaLive: "polite" }), itemList(plan, () => showPreview())];
  const bodyOf = ({ renewal, ...terms }) => ({
    plan: { ...termsOf(terms), ...items.values(), next_renewal: renewal && `${renewal} ${renewalTime}` },
    exact_price: true,
  });
  formDialog({
    title: `Plan of ${account.name}`,
    wide: true,
    fields: [
      offers.length > 0 && { label: "Start from", options, onchange },
      { name: "name", label: "Name", value: plan.name, required: true, half: true },
      { name: "renewal", label: "Next invoice", type: "date", value: renewalDay, half: true },
      ...termsFields(plan, "No limit"),
      { name: "billing_mode", label: "The price covers", options: MODES, value: plan.billing_mode, half: true },
      items.element,
      {
        name: "auto_pay",
        label: "Charge the owner's primary method",
        type: "checkbox",
        checked: plan.auto_pay === "true",
      },
      preview,
    ],
    submit: "Save plan",
    onSubmit: (values) => basedOn(subscription).put(path, bodyOf(values)),
  });
  const form = preview.closest("form");
  let [asked, proposed] = [0, plan.price];

  async function showPreview() {
    const turn = ++asked;
    const content = await api.post(`${path}/preview`, bodyOf(valuesOf(form))).then(
      (next) => [next.obstacle ? padded(notice("warn", next.obstacle)) : null, invoiceLines(next)],
      (error) => padded(notice("warn", error.message)),
    );
    if (turn === asked) fill(preview, card("The next invoice with these terms", content));
  }

  /** A catalogue plan's price follows its interval, unless another has been typed. */
  async function proposePrice() {
    const { name, price, interval } = form.elements;
    if (price.value !== proposed) return;
    const next = await api.post(`${path}/preview`, { plan: { name: name.value, interval: interval.value } });
    if (price.value === proposed) price.value = proposed = next.plan_price;
  }

  form.addEventListener("change", async ({ target }) => {
    if (target.name === "interval") await proposePrice().catch(() => {});
    if (target.checkValidity()) await showPreview();
  });
  await showPreview();
}

function takeOver({ name, price, interval, limits: { sites, storage, visits } }, form) {
  for (const [field, value] of Object.entries({ name, price, interval, sites, storage, visits })) {
    form.elements[field].value = value;
  }
}

function itemList(plan, onRemove) {
  const [rows, list] = [new Set(), h("div.stack")];

  function add(kind, { name = "", quantity = 1, price = "" } = {}) {
    const amount = { type: "number", step: "any", required: true };
    const row = {
      kind: select(Object.entries(LISTS), { ariaLabel: "Kind of item", value: kind }),
      name: h("input", { ariaLabel: "Item", placeholder: "Item", value: name, required: true }),
      quantity: h("input", { ariaLabel: "Item quantity", min: 0, value: quantity, ...amount }),
      price: h("input", { ariaLabel: "Item price", placeholder: "Price", value: price, ...amount }),
    };
    const remove = iconButton("trash", "Remove item", () => {
      rows.delete(row);
      element.remove();
      return onRemove();
    });
    const element = h("div.plan-item", Object.values(row), remove);
    rows.add(row);
    list.append(element);
  }

  function values() {
    const filled = [...rows].filter((row) => row.name.value && row.price.value);
    const itemOf = ({ name, quantity, price }) => ({ name: name.value, quantity: quantity.value, price: price.value });
    const ofKind = (kind) => [kind, filled.filter((row) => row.kind.value === kind).map(itemOf)];
    return Object.fromEntries(Object.keys(LISTS).map(ofKind));
  }

  for (const kind of Object.keys(LISTS)) plan[kind].filter((each) => !each.required).forEach((each) => add(kind, each));
  const more = button("Add an add-on, charge or credit", () => add("addons"), { kind: "text", icon: "plus" });
  return { element: h("div.stack", list, h("div", more)), values };
}
