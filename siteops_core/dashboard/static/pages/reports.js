import { api, basedOn } from "../core/api.js";
import { h } from "../core/dom.js";
import { ago, day, someOf, words } from "../core/format.js";
import { may } from "../core/session.js";
import { addButton, button, iconButton } from "../widgets/buttons.js";
import { confirmDanger, formDialog } from "../widgets/dialogs.js";
import { card, pageHeader, titled } from "../widgets/layout.js";
import { lastDays } from "../widgets/periods.js";
import { showPreview } from "../widgets/preview.js";
import { empty } from "../widgets/states.js";
import { actionsColumn, table } from "../widgets/table.js";
import { toast } from "../widgets/toasts.js";

const INTERVALS = ["monthly", "quarterly", "yearly"].map((each) => [each, words(each)]);
const RECIPIENT = { name: "recipient", label: "To", required: true, hint: "Up to ten addresses, with commas." };

export default async function reportsPage() {
  const columns = [
    { label: "On", cell: (each) => titled(subjectOf(each), each.last_error && h("span.toned.bad", each.last_error)) },
    { label: "To", cell: (each) => each.recipient },
    { label: "Next", cell: (each) => `${day(each.next_run)}, then ${each.interval}`, kind: "extra" },
    { label: "Last", cell: (each) => ago(each.last_run), kind: "extra muted" },
    actionsColumn((each) => [
      may("manage_reports") && iconButton("pencil", `Edit the report on ${subjectOf(each)}`, () => edit(each)),
      iconButton("trash", `Stop the report on ${subjectOf(each)}`, () => stop(each)),
    ]),
  ];
  return [
    pageHeader("Reports", {
      about: "A mail that shows a customer what was done for their sites.",
      actions: [
        button("Preview", preview),
        button("Send now", send),
        may("manage_reports") && addButton("Schedule", schedule),
      ],
    }),
    card("Scheduled", table(columns, await api.get("/scheduled-reports"), empty("No report is scheduled"))),
  ];
}

function subjectOf(schedule) {
  return schedule.account_name ?? (someOf(schedule.site_names, 3) || "no site");
}

/** A report on a whole account is for administrators, though an owner may schedule one. */
async function subjectField(withAccounts) {
  const [sites, accounts] = await Promise.all([api.get("/sites"), withAccounts ? api.get("/accounts") : []]);
  const options = [
    ...accounts.map(({ account_id, name }) => [JSON.stringify({ account_id }), `All sites of ${name}`]),
    ...sites.map(({ site_id: id, name }) => [JSON.stringify({ site_ids: [id] }), name]),
  ];
  if (!options.length) throw new Error("There is no site to report on yet.");
  return { name: "subject", label: "On", options, required: true };
}

function bodyOf({ subject, ...rest }) {
  return { ...JSON.parse(subject), ...rest };
}

async function oneReport(action, { fields = [], ...options }) {
  const days = lastDays(30);
  const date = (name, label, value) => ({ name, label, type: "date", value, required: true, half: true });
  const period = [date("start_date", "From", days[0]), date("end_date", "Until", days.at(-1))];
  formDialog({
    ...options,
    fields: [await subjectField(may("admin")), ...period, ...fields],
    onSubmit: (values) => {
      const body = bodyOf(values);
      return api.post(`/${body.account_id ? "account-report" : "report"}/${action}`, body);
    },
  });
}

function preview() {
  return oneReport("preview", {
    title: "Preview a report",
    submit: "Show",
    after: ({ html }) => showPreview("The report", html, "report.html"),
  });
}

function send() {
  const after = ({ message }) => toast(message);
  return oneReport("send", { title: "Send a report", fields: [RECIPIENT], submit: "Send report", after });
}

async function schedule() {
  formDialog({
    title: "Schedule a report",
    intro: "It goes out on the first day of each period, and covers the one before.",
    fields: [await subjectField(true), { name: "interval", label: "How often", options: INTERVALS }, RECIPIENT],
    submit: "Save schedule",
    onSubmit: (values) => api.post("/scheduled-reports", bodyOf(values)),
  });
}

async function edit({ scheduled_report_id: id }) {
  const schedule = await api.get(`/scheduled-reports/${id}`);
  formDialog({
    title: `Report on ${subjectOf(schedule)}`,
    fields: [
      { name: "interval", label: "How often", options: INTERVALS, value: schedule.interval },
      { ...RECIPIENT, value: schedule.recipient },
    ],
    submit: "Save schedule",
    onSubmit: (values) => basedOn(schedule).put(`/scheduled-reports/${id}`, values),
  });
}

function stop(schedule) {
  confirmDanger({
    title: `Stop the report on ${subjectOf(schedule)}?`,
    intro: `It is no longer sent to ${schedule.recipient}.`,
    submit: "Stop report",
    onSubmit: () => api.delete(`/scheduled-reports/${schedule.scheduled_report_id}`),
  });
}
