import { api } from "../../core/api.js";
import { count, words } from "../../core/format.js";
import { addButton, smallButton } from "../../widgets/buttons.js";
import { confirmDanger, formDialog } from "../../widgets/dialogs.js";
import { optionsOf } from "../../widgets/fields.js";
import { listOf } from "../../widgets/form.js";
import { card, toolbar } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { actionsColumn, table } from "../../widgets/table.js";

const NOT_SET = "Not set here";
const MAJORS = [["", NOT_SET], ["true", "Wait for approval"], ["false", "Go out like any other"]];

export async function policiesTab() {
  const [policies, accounts] = await Promise.all([api.get("/update-policies"), api.get("/accounts")]);
  const scope = ({ account_id: id, label }) =>
    id ? `Account ${accounts.find((each) => each.account_id === id)?.name}` : label ? `Label ${label}` : "Every site";
  const remove = (policy) =>
    confirmDanger({
      title: `Delete the policy for ${scope(policy).toLowerCase()}?`,
      intro: "Updates that only it was holding back go out within ten minutes.",
      submit: "Delete",
      onSubmit: () => api.delete(`/update-policies/${policy.update_policy_id}`),
    });
  const edit = (policy) =>
    formDialog({
      title: policy ? `Policy: ${scope(policy)}` : "Add a policy",
      fields: [
        !policy &&
        {
          name: "account_id",
          label: "Account",
          options: [["", "Any"], ...optionsOf(accounts, "account_id")],
          half: true,
        },
        !policy && { name: "label", label: "Or label", half: true },
        ...policyFields(policy ?? {}),
      ],
      submit: "Save policy",
      onSubmit: (typed) => {
        const { account_id, label } = policy ?? typed;
        return api.post("/update-policies", { account_id, label, ...policyOf(typed) });
      },
    });
  const columns = [
    { label: "For", cell: scope },
    { label: "Wait", cell: ({ wait_days: days }) => days === null ? NOT_SET : count(days, "day") },
    { label: "Major versions", cell: (each) => new Map(MAJORS).get(String(each.approve_major ?? "")) },
    { label: "Window", cell: ({ window }) => window ? windowText(window) : NOT_SET, kind: "extra" },
    actionsColumn((each) => [smallButton("Edit", () => edit(each)), smallButton("Delete", () => remove(each))]),
  ];
  const none = empty("No policies", "Each release goes out in waves as soon as it is offered, at any hour.");
  return [
    toolbar(
      "A site's own rules come first, then the policies of its labels, then its account's policy.",
      addButton("Add policy", () => edit()),
    ),
    card(null, table(columns, policies, none)),
  ];
}

export function windowText({ start, end, timezone, days }) {
  return `${start} to ${end}, ${timezone}, ${days.length === 7 ? "daily" : days.map(words).join(" ")}`;
}

/** What a policy and a site's own rules have in common. `policyOf` reads them back. */
export function policyFields({ wait_days: days, approve_major: approves, window }) {
  const half = true;
  return [
    {
      name: "wait_days",
      label: "Days to wait after a release",
      type: "number",
      min: 0,
      value: String(days ?? ""),
      half,
    },
    { name: "approve_major", label: "Major versions", options: MAJORS, value: String(approves ?? ""), half },
    { name: "start", label: "Window opens", type: "time", value: window?.start, half },
    { name: "end", label: "Window closes", type: "time", value: window?.end, half },
    { name: "days", label: "On days", placeholder: "sat, sun", value: window?.days.join(", "), half },
    { name: "timezone", label: "Time zone", value: window?.timezone ?? "UTC", half },
  ];
}

export function policyOf({ wait_days, approve_major, start, end, days, timezone }) {
  const chosen = listOf(days.toLowerCase(), /[,\s]/).map((day) => day.slice(0, 3));
  return {
    wait_days: wait_days === "" ? null : wait_days,
    approve_major: approve_major ? approve_major === "true" : null,
    window: start || end || days ? { start, end, timezone, days: chosen.length ? chosen : undefined } : null,
  };
}
