// @ts-check
/** Shell code that runs on an environment once, later. */
/** @import * as Api from "api-types" */
import { call } from "../../core/calls.js";
import { h } from "../../core/dom.js";
import { dateAndTime } from "../../core/format.js";
import { iconButton, smallButton } from "../../widgets/buttons.js";
import { confirmDanger, formDialog } from "../../widgets/dialogs.js";
import { card, titled } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { actionsColumn, table } from "../../widgets/table.js";

/** @param {{ environment: Api.EnvironmentRecord, label: string }} place */
export function scriptsCard({ environment, label }) {
  const schedule = () =>
    formDialog({
      title: `Schedule a script on ${label}`,
      wide: true,
      fields: [
        { name: "code", label: "Shell code", rows: 6, required: true },
        { name: "run_at", label: "When", type: "datetime-local", required: true, hint: "By your own clock." },
      ],
      submit: "Schedule",
      onSubmit: ({ code, run_at: when }) => {
        const [date, time] = when.split("T");
        const { timeZone: timezone } = Intl.DateTimeFormat().resolvedOptions();
        return call("POST /scripts/schedule", {
          query: { environment_id: environment.environment_id },
          body: { code, run_at: { date, time, timezone } },
        });
      },
    });
  const cancel = ({ script_id }) =>
    confirmDanger({
      title: "Cancel this script?",
      submit: "Cancel script",
      onSubmit: () => call("DELETE /scripts/{script_id}", { path: { script_id } }),
    });
  const list = table(
    [
      { label: "Shell code", cell: (each) => h("code.clamped", each.code), kind: "long" },
      { label: "Runs", cell: (each) => titled(dateAndTime(each.run_at), each.author), kind: "name" },
      actionsColumn((each) =>
        iconButton("trash", `Cancel the script of ${dateAndTime(each.run_at)}`, () => cancel(each))
      ),
    ],
    environment.scheduled_scripts,
    empty("Nothing is scheduled"),
  );
  return card("Scheduled scripts", list, smallButton("Schedule a script", schedule));
}
