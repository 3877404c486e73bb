import { api, basedOn } from "../../core/api.js";
import { may } from "../../core/session.js";
import { iconButton, smallButton } from "../../widgets/buttons.js";
import { confirmDanger, formDialog } from "../../widgets/dialogs.js";
import { card, facts } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { actionsColumn, table } from "../../widgets/table.js";

const TREATMENTS = [["standard", "Pays the usual rates"], ["reverse_charge", "Reverse charge"], ["exempt", "Exempt"]];
const placeName = ({ country, region }) => [country, region].filter(Boolean).join(", ");

function placeFields({ country, region }, required, hint) {
  return [
    {
      name: "country",
      label: "Country",
      value: country ?? "",
      placeholder: "DE or Germany",
      required,
      hint,
      half: true,
    },
    { name: "region", label: "State or region", value: region ?? "", half: true },
  ];
}

export async function taxCard() {
  const tax = await api.get("/billing/tax");
  const save = (changes) => basedOn(tax).put("/billing/tax", changes);
  const editSettings = () =>
    formDialog({
      title: "Your tax details",
      fields: [
        ...placeFields(tax, true, "A customer with no address is taxed as if here."),
        { name: "tax_number", label: "Your tax number", value: tax.tax_number },
        { name: "reverse_charge_wording", label: "Wording for a reverse charge", value: tax.reverse_charge_wording },
        { name: "prices_include_tax", label: "Prices include tax", type: "checkbox", checked: tax.prices_include_tax },
      ],
      submit: "Save details",
      onSubmit: save,
    });
  const editRate = (rate) =>
    formDialog({
      title: rate ? rate.name : "Add a tax rate",
      intro: "A region that has rates of its own pays those in place of its country's.",
      fields: [
        { name: "name", label: "Name", value: rate?.name ?? "", placeholder: "VAT", required: true, half: true },
        {
          name: "percent",
          label: "Percent",
          type: "number",
          step: "any",
          value: rate?.percent,
          required: true,
          half: true,
        },
        ...placeFields(rate ?? tax, true),
      ],
      submit: "Save rate",
      onSubmit: (values) =>
        save({ rates: rate ? tax.rates.with(tax.rates.indexOf(rate), values) : [...tax.rates, values] }),
    });
  const removeRate = (rate) =>
    confirmDanger({
      title: `Stop charging ${rate.name} in ${placeName(rate)}?`,
      submit: "Remove rate",
      onSubmit: () => save({ rates: tax.rates.filter((each) => each !== rate) }),
    });
  const columns = [
    { label: "Tax", cell: (rate) => rate.name },
    { label: "Customers in", cell: placeName },
    { label: "Rate", cell: (rate) => `${Number(rate.percent)}%`, kind: "number" },
    actionsColumn((rate) => [
      iconButton("pencil", `Edit ${rate.name} in ${placeName(rate)}`, () => editRate(rate)),
      iconButton("trash", `Remove ${rate.name} in ${placeName(rate)}`, () => removeRate(rate)),
    ]),
  ];
  if (!tax.country) return card("Tax", empty("No tax is charged"), smallButton("Set up tax", editSettings));
  const prices = tax.prices_include_tax ? "Include tax" : "Do not include tax";
  return card(
    "Tax",
    [
      facts({ "You are in": placeName(tax), "Your tax number": tax.tax_number, "Prices": prices }),
      table(columns, tax.rates, empty("No rates yet, so no tax is charged")),
    ],
    smallButton("Edit", editSettings, "Edit tax details"),
    smallButton("Add rate", () => editRate()),
  );
}

export async function editTaxStatus(account) {
  const path = `/accounts/${account.account_id}/tax`;
  const status = await api.get(path);
  formDialog({
    title: `Tax of ${account.name}`,
    intro: "It applies to invoices from now on.",
    fields: [
      { name: "tax_number", label: "Tax number", value: status.tax_number },
      may("admin") && { name: "treatment", label: "Treatment", options: TREATMENTS, value: status.treatment },
      ...(may("admin") ? placeFields(status, false, "Leave it blank to go by the owner's billing address.") : []),
    ],
    submit: "Save",
    onSubmit: (values) => basedOn(status).put(path, values),
  });
}
