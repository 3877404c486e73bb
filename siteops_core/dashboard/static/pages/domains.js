import { api } from "../core/api.js";
import { day } from "../core/format.js";
import { go } from "../core/router.js";
import { may } from "../core/session.js";
import { addButton } from "../widgets/buttons.js";
import { formDialog } from "../widgets/dialogs.js";
import { optionsOf } from "../widgets/fields.js";
import { badge, link, pageHeader } from "../widgets/layout.js";
import { empty } from "../widgets/states.js";
import { searchableTable } from "../widgets/table.js";
import { addOrAsk } from "./domain/ownership.js";

export default async function domainsPage() {
  return [
    pageHeader("Domains", { actions: (may("admin") || may("sites")) && addButton("Add domain", addDomain) }),
    searchableTable({
      noun: "domain",
      rows: await api.get("/domains"),
      textOf: (domain) => domain.name,
      whenEmpty: empty("No domains yet", "Add one to manage its DNS, its registration and its mail forwarding."),
      columns: [
        { label: "Name", cell: (domain) => link(domain.name, `#/domains/${domain.domain_id}`) },
        { label: "DNS", cell: (domain) => domain.remote_id ? badge("Managed", "good") : badge("Elsewhere") },
        {
          label: "Registration",
          cell: (domain) =>
            domain.status === "missing"
              ? badge("Not at its registrar", "bad")
              : domain.provider_id
              ? badge("Managed", "good")
              : badge("Elsewhere"),
          kind: "extra",
        },
        { label: "Expires", cell: (domain) => day(domain.expires_at), kind: "number muted" },
      ],
    }),
  ];
}

export async function addDomain() {
  const owner = may("admin")
    ? {
      name: "account_id",
      label: "Account",
      options: [["", "None"], ...optionsOf(await api.get("/accounts"), "account_id")],
    }
    : {
      name: "site_id",
      label: "For the site",
      options: optionsOf(await api.get("/sites"), "site_id"),
      required: true,
    };
  const show = (added) => added && go(`/domains/${added.domain_id}`);
  formDialog({
    title: "Add a domain",
    fields: [
      { name: "name", label: "Domain name", placeholder: "example.com", required: true },
      owner,
      { name: "create_dns_zone", label: "Create its DNS zone", type: "checkbox", checked: true },
    ],
    submit: "Save domain",
    onSubmit: (values) => addOrAsk(values, show),
    after: show,
  });
}
