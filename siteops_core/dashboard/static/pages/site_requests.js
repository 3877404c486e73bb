// @ts-check
/** @import * as Api from "api-types" */
import { call } from "../core/calls.js";
import { h } from "../core/dom.js";
import { ago } from "../core/format.js";
import { reload } from "../core/router.js";
import { may } from "../core/session.js";
import { addButton, menu } from "../widgets/buttons.js";
import { confirmDanger, formDialog } from "../widgets/dialogs.js";
import { optionsOf } from "../widgets/fields.js";
import { badge, card, externalLink, pageHeader, titled } from "../widgets/layout.js";
import { empty } from "../widgets/states.js";
import { actionsColumn, table } from "../widgets/table.js";

const STEPS = [[], ["Requested", "warn"], ["Being prepared", "info"], ["Ready", "good"], ["Finished"]];

export default async function siteRequestsPage() {
  const [requests, accounts] = await Promise.all([call("GET /site-requests"), call("GET /accounts")]);
  const accountOf = (id) => accounts.find((each) => each.account_id === id)?.name;
  return [
    pageHeader("Site requests", {
      about: "New sites that have been asked for.",
      actions: addButton("Request a site", () => ask(accounts)),
    }),
    card(
      null,
      table(
        [
          { label: "Site", cell: (each) => titled(each.name, accountOf(each.account_id)), kind: "name" },
          {
            label: "Notes",
            cell: (each) => [h("p.prose", each.notes), each.url && externalLink(each.url)],
            kind: "long",
          },
          { label: "State", cell: (each) => badge(...STEPS[each.step]), kind: "fit" },
          { label: "Asked", cell: (each) => ago(each.created_at), kind: "number muted extra" },
          actionsColumn(actions),
        ],
        requests.toReversed(),
        empty("No requests"),
      ),
    ),
  ];
}

function ask(accounts) {
  if (!accounts.length) throw new Error("A request belongs to an account. Add one under Accounts first.");
  formDialog({
    title: "Request a site",
    fields: [
      { name: "name", label: "Name or domain", required: true, half: true },
      { name: "account_id", label: "Account", options: optionsOf(accounts, "account_id"), half: true },
      { name: "notes", label: "Notes", rows: 4 },
    ],
    submit: "Send request",
    onSubmit: (request) => call("POST /site-requests", { body: { request } }),
  });
}

/** @param {Api.ShownRequest} shown */
function actions({ user_id, created_at, name, notes, url, step }) {
  const body = { request: { user_id, created_at } };
  const edit = () =>
    formDialog({
      title: `Request for ${name}`,
      fields: [
        { name: "name", label: "Name or domain", value: name, required: true },
        { name: "notes", label: "Notes", rows: 4, value: notes },
        may("admin") && { name: "url", label: "Address of the finished site", type: "url", value: url },
      ],
      submit: "Save",
      onSubmit: (values) => call("PUT /site-requests/update", { body: { request: { ...body.request, ...values } } }),
    });
  const remove = () =>
    confirmDanger({
      title: `Delete the request for ${name}?`,
      submit: "Delete request",
      onSubmit: () => call("POST /site-requests/delete", { body }),
    });
  const marked = (to) => `Mark as ${STEPS[to][0].toLowerCase()}`;
  return menu(`Actions for ${name}`, [
    may("admin") && step < 4 &&
    { label: marked(step + 1), action: () => call("POST /site-requests/continue", { body }).then(reload) },
    may("admin") && step > 1 &&
    { label: marked(step - 1), action: () => call("POST /site-requests/back", { body }).then(reload) },
    { label: "Edit", action: edit },
    { label: "Delete", action: remove, danger: true },
  ]);
}
