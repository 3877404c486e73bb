import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { ago, number } from "../core/format.js";
import { addButton, smallButton } from "../widgets/buttons.js";
import { formDialog } from "../widgets/dialogs.js";
import { card, link, meter, pageHeader, statusBadge, titled } from "../widgets/layout.js";
import { empty } from "../widgets/states.js";
import { actionsColumn, table } from "../widgets/table.js";
import { planRollout, releaseName } from "./plan_rollout.js";

export default async function rolloutsPage() {
  const [rollouts, holds] = await Promise.all([api.get("/rollouts"), api.get("/update-holds")]);
  const columns = [
    { label: "Release", cell: (each) => link(releaseName(each), `#/rollouts/${each.rollout_id}`) },
    { label: "Status", cell: (each) => statusBadge(each.status) },
    { label: "Updated", cell: progress, kind: "extra" },
    { label: "Planned", cell: (each) => ago(each.created_at), kind: "number muted" },
  ];
  const about = "An update goes out in waves, and stops at the first sites that it breaks.";
  return [
    pageHeader("Rollouts", { about, actions: addButton("Plan rollout", () => planRollout()) }),
    card(
      null,
      table(columns, rollouts, empty("No rollouts yet", "Plan one here, or for sites that you select in the fleet.")),
    ),
    holds.length > 0 && holdsCard(holds),
  ];
}

function progress({ targets }) {
  const planned = targets.filter((target) => target.status !== "skipped");
  const done = planned.filter((target) => target.status === "updated").length;
  return h("span.row.muted", meter(done, planned.length, "Updated"), `${number(done)} of ${number(planned.length)}`);
}

export function holdsCard(holds) {
  const release = (hold) =>
    formDialog({
      title: `Release ${releaseName(hold)}?`,
      intro: "Updates and rollouts may then install this version again.",
      submit: "Release",
      onSubmit: () => api.delete(`/update-holds/${hold.hold_id}`),
    });
  const columns = [
    { label: "Version", cell: (hold) => titled(releaseName(hold), hold.reason) },
    { label: "Held", cell: (hold) => ago(hold.created_at), kind: "extra muted" },
    actionsColumn((hold) => smallButton("Release", () => release(hold))),
  ];
  return card("Held versions", table(columns, holds));
}
