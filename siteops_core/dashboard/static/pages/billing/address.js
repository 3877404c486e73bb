import { basedOn } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { smallButton } from "../../widgets/buttons.js";
import { formDialog } from "../../widgets/dialogs.js";
import { card, padded } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";

const LABELS = {
  first_name: "First name",
  last_name: "Last name",
  company: "Company",
  email: "Email for invoices",
  address_1: "Street",
  address_2: "Second line",
  city: "City",
  state: "State or region",
  postcode: "Postcode",
  country: "Country",
};
const LINES = [["first_name", "last_name"], ["company"], ["address_1"], ["address_2"], ["city", "state", "postcode"], [
  "country",
], ["email"]];

export function addressCard(billing) {
  const { address } = billing;
  const lines = LINES.map((names) => names.map((name) => address[name]).join(" ").trim()).filter(Boolean);
  const edit = () =>
    formDialog({
      title: "Billing address",
      intro: "It goes on invoices from now on.",
      fields: Object.entries(LABELS).map(([name, label]) => ({ name, label, value: address[name], half: true })),
      submit: "Save address",
      onSubmit: (values) => basedOn(billing).put("/billing/update", { address: values }),
    });
  // A blank address still has a country.
  const content = lines.length > 1 ? padded(h("p.prose", lines.join("\n"))) : empty("No address yet");
  return card("Billing address", content, smallButton("Edit", edit, "Edit address"));
}
