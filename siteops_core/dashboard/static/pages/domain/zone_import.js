import { api } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { count } from "../../core/format.js";
import { formDialog } from "../../widgets/dialogs.js";
import { badge, card, notice } from "../../widgets/layout.js";
import { table } from "../../widgets/table.js";

const CHANGES = {
  create: ["Add", "good"],
  update: ["Replace", "warn"],
  none: ["Unchanged"],
  unsupported: ["Unsupported", "bad"],
};

export function importZone(domain) {
  const send = (zone, isTrial) => api.post("/domains/import", { domain: domain.name, zone, dry_run: isTrial });
  const readFile = async ({ target }) => target.form.elements.zone.value = await target.files[0]?.text() ?? "";
  formDialog({
    title: `Import a zone into ${domain.name}`,
    intro: "You will see what would change before anything does. No other record is deleted.",
    wide: true,
    fields: [
      { name: "zone", label: "Zone file", rows: 12, required: true },
      { label: "Or choose a file", type: "file", onchange: readFile },
    ],
    submit: "Preview",
    onSubmit: async ({ zone }) => ({ zone, plan: await send(zone, true) }),
    after: ({ zone, plan }) => preview(plan, () => send(zone, false)),
  });
}

function preview({ domain, records, warnings }, apply) {
  const changes = records.filter((record) => ["create", "update"].includes(record.change));
  const columns = [
    { label: "Change", cell: (record) => badge(...CHANGES[record.change]) },
    { label: "Type", cell: (record) => record.type, kind: "fit" },
    { label: "Name", cell: (record) => h("strong", record.name || "@"), kind: "name" },
    { label: "Values", cell: (record) => record.values.map((value) => h("div", h("code", value))), kind: "long" },
  ];
  formDialog({
    title: `What would change in ${domain}`,
    wide: true,
    fields: [...warnings.map((warning) => notice("warn", warning)), card(null, table(columns, records))],
    submit: `Apply ${count(changes.length, "change")}`,
    done: "The zone is imported.",
    onSubmit: apply,
  });
}
