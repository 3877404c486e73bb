import { api } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { count } from "../../core/format.js";
import { attempt } from "../../widgets/buttons.js";
import { formDialog } from "../../widgets/dialogs.js";
import { badge, card, notice } from "../../widgets/layout.js";
import { table } from "../../widgets/table.js";

export function importZone(domain) {
  const readFile = async ({ target }) => target.form.elements.zone.value = await target.files[0]?.text() ?? "";
  formDialog({
    title: `Import a zone into ${domain.name}`,
    intro: "You will see what would change before anything does. No value is removed unless you choose that.",
    wide: true,
    fields: [
      { name: "zone", label: "Zone file", rows: 12, required: true },
      { label: "Or choose a file", type: "file", onchange: readFile },
    ],
    submit: "Preview",
    onSubmit: async ({ zone }) => {
      const send = (choices) =>
        api.post("/domains/import", { domain: domain.name, only_domain: true, zone, ...choices });
      return { send, report: await send({ dry_run: true }) };
    },
    after: ({ send, report }) => preview(send, report),
  });
}

/** Each choice is planned anew by the service, and what is applied is the plan on the screen. */
function preview(send, first) {
  const view = h("div.stack");
  let shown = { report: first, replace: [] };
  let planning = Promise.resolve();

  function choose(ids, isChosen) {
    planning = planning.then(() =>
      attempt(async () => {
        const replace = [...shown.replace.filter((id) => !ids.includes(id)), ...(isChosen ? ids : [])];
        shown = { report: await send({ dry_run: true, replace }), replace };
      })
    ).then(draw);
  }

  function choice(label, ariaLabel, ids) {
    const checked = ids.every((id) => shown.replace.includes(id));
    const onchange = ({ target }) => choose(ids, target.checked);
    return h("label.row", h("input", { type: "checkbox", ariaLabel, checked, onchange }), label);
  }

  function draw() {
    const { records, warnings } = shown.report;
    const choices = records.filter(hasOthers).map(({ id }) => id);
    const replacing = (record) =>
      hasOthers(record) && choice("Replace", `Replace ${record.type} ${record.name || "@"}`, [record.id]);
    const columns = [
      { label: "Type", cell: (record) => record.type, kind: "fit" },
      { label: "Name", cell: (record) => h("strong", record.name || "@"), kind: "name" },
      { label: "Values", cell: outcomes, kind: "long" },
      { label: "", cell: replacing, kind: "fit" },
    ];
    const all = "Remove all values that the file lacks at these names";
    fill(view, [
      warnings.map((warning) => notice("warn", warning)),
      choices.length > 1 && choice(all, all, choices),
      card(null, table(columns, records)),
    ]);
    const changes = records.filter((record) => ["create", "update"].includes(record.change));
    view.closest("form").querySelector("[type=submit]").textContent = `Apply ${count(changes.length, "change")}`;
  }

  formDialog({
    title: `What would change in ${first.domain}`,
    wide: true,
    fields: [view],
    submit: "Apply",
    done: "The zone is imported.",
    onSubmit: async () => {
      await planning;
      return send({ replace: shown.replace, plan: shown.report.plan });
    },
  });
  draw();
}

function hasOthers({ change, kept, removed, values }) {
  return change !== "unsupported" && [...kept, ...removed].some((value) => !values.includes(value));
}

function outcomes(record) {
  const lines = (values, ...label) => values.map((value) => h("div", badge(...label), " ", h("code", value)));
  const isLeftOut = ["unsupported", "conflict"].includes(record.change);
  return [
    lines(record.added, "Add", "good"),
    lines(record.kept, "Keep"),
    lines(record.removed, "Remove", "bad"),
    isLeftOut && lines(record.values.filter((value) => !record.kept.includes(value)), "Left out", "warn"),
    record.change === "update" && record.ttl !== record.old_ttl &&
    h("div.muted", `The TTL goes from ${record.old_ttl} to ${record.ttl}.`),
  ];
}
