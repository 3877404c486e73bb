import { api, basedOn } from "../core/api.js";
import { h } from "../core/dom.js";
import { money, number } from "../core/format.js";
import { iconButton, smallButton } from "../widgets/buttons.js";
import { confirmDanger, formDialog } from "../widgets/dialogs.js";
import { card, columns, facts, pageHeader } from "../widgets/layout.js";
import { empty } from "../widgets/states.js";
import { actionsColumn, table } from "../widgets/table.js";
import { amountField, intervalField, recurringPrice, termsFields, termsOf } from "./billing/terms.js";

const UNITS = { sites: "Sites", storage: "Storage in GB", traffic: "Visits" };

export default async function configurationPage() {
  const [configuration, { currency }] = await Promise.all([api.get("/configurations"), api.get("/billing")]);
  const save = (configurations) => basedOn(configuration).post("/configurations", { configurations });
  return [
    pageHeader("Configuration", { about: "Your brand, and what you charge." }),
    plansCard(configuration.hosting_plans, currency, save),
    columns(brandCard(configuration, save), extrasCard(configuration, currency, save)),
  ];
}

function brandCard({ name, logo, colors }, save) {
  const edit = () =>
    formDialog({
      title: "Edit the brand",
      fields: [
        { name: "name", label: "Name", value: name, required: true, half: true },
        { name: "primary", label: "Colour", value: colors.primary, required: true, half: true },
        { name: "logo", label: "Logo", value: logo, hint: "An https:// address. Reports show it." },
      ],
      submit: "Save brand",
      onSubmit: ({ primary, ...rest }) => save({ ...rest, colors: { ...colors, primary } }),
      // The name is part of the page that the service sends.
      after: () => location.reload(),
    });
  const colour = h("span.row", h("i.swatch", { style: { background: colors.primary } }), h("code", colors.primary));
  const shown = facts({ "Name": name, "Colour": colour, "Logo": logo && h("code.clamped", logo) });
  return card("Brand of mails, reports and invoices", shown, smallButton("Edit", edit, "Edit brand"));
}

function plansCard(plans, currency, save) {
  const edit = (plan) =>
    formDialog({
      title: plan ? `Edit ${plan.name}` : "Add a plan",
      fields: [{ name: "name", label: "Name", value: plan?.name, required: true }, ...termsFields(plan ?? {}, "0")],
      submit: "Save plan",
      onSubmit: (values) => {
        const changed = { ...plan, ...termsOf(values) };
        return save({ hosting_plans: plan ? plans.with(plans.indexOf(plan), changed) : [...plans, changed] });
      },
    });
  const remove = (plan) =>
    confirmDanger({
      title: `Delete the plan ${plan.name}?`,
      intro:
        "It is no longer on offer. Accounts that have it keep their terms, unless they switch plans automatically.",
      submit: "Delete plan",
      onSubmit: () => save({ hosting_plans: plans.filter((each) => each !== plan) }),
    });
  const shown = [
    { label: "Name", cell: (plan) => h("strong", plan.name) },
    { label: "Price", cell: (plan) => recurringPrice(plan.price, plan.interval, currency) },
    { label: "Sites", cell: (plan) => number(plan.limits.sites), kind: "number extra" },
    { label: "Storage", cell: (plan) => `${number(plan.limits.storage)} GB`, kind: "number extra" },
    { label: "Visits", cell: (plan) => number(plan.limits.visits), kind: "number extra" },
    actionsColumn((plan) => [
      iconButton("pencil", `Edit ${plan.name}`, () => edit(plan)),
      iconButton("trash", `Delete ${plan.name}`, () => remove(plan)),
    ]),
  ];
  const none = empty("No plans on offer", "An account's plan can start from one of these.");
  return card("Plans", table(shown, plans, none), smallButton("Add plan", () => edit()));
}

function extrasCard({ usage_pricing: usage, maintenance_pricing: managed }, currency, save) {
  const overage = ([unit, label]) => {
    const { cost, interval, quantity } = usage[unit];
    return {
      label: `${label} beyond a plan`,
      price: `${recurringPrice(cost, interval, currency)} for each ${
        Number(quantity) === 1 ? "one" : number(quantity)
      }`,
      fields: [amountField("cost", "Price", cost), intervalField(interval), amountField("quantity", label, quantity)],
      onSubmit: (values) => save({ usage_pricing: { ...usage, [unit]: { ...usage[unit], ...values } } }),
    };
  };
  const extras = [...Object.entries(UNITS).map(overage), {
    label: "Managed sites",
    price: `${money(managed.cost, currency)} for each, on every invoice`,
    fields: [amountField("cost", "Price", managed.cost)],
    onSubmit: (values) => save({ maintenance_pricing: { ...managed, ...values } }),
  }];
  const edit = ({ label, fields, onSubmit }) => formDialog({ title: label, fields, submit: "Save price", onSubmit });
  const shown = [
    { label: "For", cell: (extra) => extra.label },
    { label: "Price", cell: (extra) => extra.price },
    actionsColumn((extra) => iconButton("pencil", `Edit ${extra.label}`, () => edit(extra))),
  ];
  return card("Extras", table(shown, extras));
}
