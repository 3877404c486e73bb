import { api, basedOn } from "../../core/api.js";
import { words } from "../../core/format.js";
import { may } from "../../core/session.js";
import { iconButton, smallButton } from "../../widgets/buttons.js";
import { confirmDanger, formDialog } from "../../widgets/dialogs.js";
import { card, statusBadge, titled } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { actionsColumn, table } from "../../widgets/table.js";

/** A finding's description is HTML, so only the report shows it. */
export function findingsCard(audit, path) {
  const pathOf = (finding) => `${path}/${finding.site_audit_finding_id}`;
  const add = () => edit("Add a finding", {}, (values) => api.post(path, values));
  const columns = [
    { label: "Finding", cell: (each) => titled(each.title, each.resolution || each.recommendation), kind: "long" },
    { label: "Severity", cell: (each) => statusBadge(each.severity), kind: "fit" },
    { label: "Status", cell: (each) => statusBadge(each.status), kind: "fit" },
    may("all_sites") && actionsColumn((each) => [
      iconButton(
        "pencil",
        `Edit ${each.title}`,
        () => edit("Edit the finding", each, (values) => basedOn(audit).put(pathOf(each), values)),
      ),
      iconButton("trash", `Delete ${each.title}`, () => remove(each, pathOf(each))),
    ]),
  ];
  return card(
    "Findings",
    table(columns, audit.findings, empty("No findings")),
    may("all_sites") && smallButton("Add finding", add),
  );
}

function edit(title, finding, onSubmit) {
  const text = (name, rest) => ({ name, label: words(name), value: finding[name], ...rest });
  const choice = (name, values) => text(name, { options: values.map((each) => [each, words(each)]), half: true });
  formDialog({
    title,
    wide: true,
    fields: [
      text("title", { required: true }),
      choice("severity", ["low", "medium", "high", "critical"]),
      choice("status", ["open", "resolved"]),
      text("description", { rows: 5, hint: "Simple HTML." }),
      text("recommendation", { rows: 2 }),
      text("resolution", { rows: 2 }),
    ],
    submit: "Save finding",
    onSubmit,
  });
}

function remove(finding, path) {
  confirmDanger({
    title: `Delete the finding ${finding.title}?`,
    intro: "Its evidence goes with it.",
    submit: "Delete finding",
    onSubmit: () => api.delete(path),
  });
}
