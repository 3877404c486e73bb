// @ts-check
/** What a site's hosting provider does for it. */
/** @import * as Api from "api-types" */
import { call } from "../../core/calls.js";
import { h } from "../../core/dom.js";
import { reload } from "../../core/router.js";
import { may } from "../../core/session.js";
import { menu, smallButton } from "../../widgets/buttons.js";
import { confirmDanger, dialog, formDialog } from "../../widgets/dialogs.js";
import { badge, card, copyable, externalLink } from "../../widgets/layout.js";
import { empty, later } from "../../widgets/states.js";
import { actionsColumn, table } from "../../widgets/table.js";
import { toast } from "../../widgets/toasts.js";
import { inPlainWords, vendorOf } from "../../core/wording.js";

const NAMES = "/sites/{site_id}/{environment}/domains";

/** @param {{ message: string, warnings?: string[] }} reply */
function tell({ message, warnings = [] }) {
  toast(inPlainWords(message));
  for (const warning of warnings) toast(inPlainWords(warning), "bad");
  return reload();
}

/** @param {{ site: Api.FullSite, environment: Api.EnvironmentRecord }} place */
export function hostCard({ site: { site_id, provider }, environment: { environment } }) {
  const path = { site_id, environment };
  const add = () =>
    formDialog({
      title: "Serve another name",
      fields: [{ name: "domain_name", label: "Name", placeholder: "www.example.com", required: true }],
      submit: "Add name",
      onSubmit: (body) => call(`POST ${NAMES}`, { path, body }),
      after: tell,
    });
  const openDatabase = async () => {
    const { url } = await call("GET /sites/{site_id}/{environment}/phpmyadmin", { path });
    dialog("The database tool", externalLink(url, "Open it, signed in"));
  };
  const actions = menu("Host actions", [
    { label: "Open the database tool", action: openDatabase },
    may("admin") &&
    {
      label: "Correct the logins from the host",
      action: () => call("POST /sites/{site_id}/remote-sync", { path }).then(tell),
    },
    may("admin") &&
    {
      label: "Connect its staging",
      action: () => call("POST /sites/{site_id}/environments/connect", { path }).then(tell),
    },
  ]);
  const names = later(() =>
    call(`GET ${NAMES}`, { path }).then((found) => namesTable(path, found), (error) => {
      if (error.code !== "not_supported") throw error;
      return empty("This host does not list its names");
    })
  );
  return card(`Names at ${vendorOf(provider)}`, names, smallButton("Add name", add), actions);
}

/**
 * @param {{ site_id: number, environment: string }} path
 * @param {Api.ShownHostname[]} names
 */
function namesTable(path, names) {
  const ask = (submit, name, intro, onSubmit) => ({
    label: submit,
    action: () => confirmDanger({ title: `${submit}: ${name}?`, intro, submit, onSubmit, after: tell }),
  });
  const needed = (record) => h("div", `${record.type} ${record.name} `, copyable(record.value));
  return table([
    {
      label: "Name",
      cell: (each) => h("span.row", each.name, each.is_primary && badge("Primary", "info")),
      kind: "name",
    },
    {
      label: "State",
      cell: (each) =>
        each.is_active
          ? badge("Verified", "good")
          : [badge("Needs these records", "warn"), each.verification_records.map(needed)],
      kind: "long",
    },
    actionsColumn(({ id, name, is_primary: isPrimary }) =>
      menu(`Actions for ${name}`, [
        {
          label: "Check again",
          action: () => call(`POST ${NAMES}/verify`, { path, body: { domain_id: id } }).then(reload),
        },
        !isPrimary && ask("Make primary", name, "The site's address changes to it.", () =>
          call(`PUT ${NAMES}/primary`, { path, body: { domain_id: id } })),
        !isPrimary && ask("Remove", name, "The site no longer answers there.", () =>
          call(`DELETE ${NAMES}`, { path, body: { domain_ids: [id] } })),
      ])
    ),
  ], names);
}
