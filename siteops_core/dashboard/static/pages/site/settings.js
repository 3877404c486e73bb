import { api, basedOn } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { go, href, reload } from "../../core/router.js";
import { may } from "../../core/session.js";
import { vendorOf } from "../../core/wording.js";
import { button, iconButton, smallButton } from "../../widgets/buttons.js";
import { confirmDanger, formDialog } from "../../widgets/dialogs.js";
import { optionsOf } from "../../widgets/fields.js";
import { card, columns, facts, link, padded, titled } from "../../widgets/layout.js";
import { actionsColumn, table } from "../../widgets/table.js";
import { checkedConnection, connectionFields, UNCHECKED } from "./connection.js";
import { sitePath } from "./paths.js";
import { belongingCard } from "./sharing.js";

export default async function settingsTab(place) {
  const { site } = place;
  const identity = facts({
    "Name": site.name,
    "Short name": site.site,
    "Host": vendorOf(site.provider),
    "Worker queue": may("admin") && site.queue,
  });
  const leaving = "It is no longer listed, updated or backed up. Its server and its backups are left as they are." +
    (may("admin") ? "" : " The operator and the owner are told.");
  return [
    environmentsCard(place),
    columns(
      card("Site", identity, may("admin") && smallButton("Edit", () => editIdentity(place))),
      await belongingCard(place),
      !site.is_guest && card(
        "Delete this site",
        padded(
          h("p.muted", leaving),
          h("div", button("Delete site", () => remove(place, leaving), { kind: "danger" })),
        ),
      ),
    ),
  ];
}

function environmentsCard(place) {
  const { site } = place;
  const shown = [
    {
      label: "Name",
      cell: (each) => titled(link(each.environment, href(sitePath(site.site_id, each.environment))), each.home_url),
    },
    { label: "Login", cell: (each) => h("code", `${each.username}@${each.address}:${each.port}`), kind: "extra" },
    { label: "Folder", cell: (each) => h("code", each.home_directory), kind: "extra" },
    may("admin") && actionsColumn((each) => [
      each.environment !== "Production" && iconButton("trash", `Forget ${each.environment}`, () => forget(place, each)),
      iconButton("pencil", `Edit ${each.environment}`, () => editConnection(place, each)),
    ]),
  ];
  return card(
    "Environments",
    table(shown, site.environments),
    may("admin") && smallButton("Add environment", () => addEnvironment(place)),
  );
}

/** A site with a queue of its own may be out of reach of the workers that check logins. */
const canCheck = ({ site }) => site.queue === "default";
const uncheckedField = (place) => canCheck(place) ? [UNCHECKED] : [];

function checked(place, values, environment_id) {
  const { key, account_id, customer_id } = place.site;
  return checkedConnection({ unchecked: !canCheck(place), ...values }, {
    key,
    account_id,
    customer_id,
    environment_id,
  });
}

function addEnvironment(place) {
  const { address, port, username } = place.environment;
  formDialog({
    title: `Add an environment to ${place.site.name}`,
    intro: "One that is already on a server.",
    fields: [
      { name: "environment", label: "Name", value: "Staging", required: true },
      ...connectionFields({ address, port, username }),
      ...uncheckedField(place),
    ],
    submit: "Connect",
    onSubmit: async ({ environment, ...values }) =>
      api.post(`${place.sitePath}/environments`, { environment, ...await checked(place, values) }),
  });
}

function editConnection(place, environment) {
  formDialog({
    title: `Connection of ${environment.environment}`,
    fields: [...connectionFields(environment), ...uncheckedField(place)],
    submit: "Save connection",
    onSubmit: async (values) => {
      const { environment_id: id, environment: name } = environment;
      await basedOn(place.site).put(`${place.sitePath}/environments/${id}`, await checked(place, values, id));
      // Only a sync clears the error of the last one.
      return environment.stale && !values.unchecked && api.get(`${place.sitePath}/${name.toLowerCase()}/sync/data`);
    },
    after: (job) => job ? place.watch("Sync")(job) : reload(),
  });
}

function forget({ site, sitePath: path }, environment) {
  confirmDanger({
    title: `Forget ${environment.environment} of ${site.name}?`,
    intro: "Its login, inventory and history here are erased. Its server is left as it is.",
    submit: "Forget environment",
    onSubmit: () => api.delete(`${path}/environments/${environment.environment_id}`),
    after: () => go(sitePath(site.site_id, "production", "settings")),
  });
}

async function editIdentity({ site, sitePath: path }) {
  const keys = [["", "The main key"], ...optionsOf(await api.get("/keys"), "key_id", "title")];
  formDialog({
    title: `Edit ${site.name}`,
    fields: [
      { name: "name", label: "Site name", value: site.name, required: true, half: true },
      { name: "site", label: "Short name", value: site.site, required: true, half: true },
      { name: "key", label: "SSH key", options: keys, value: site.key ?? "" },
    ],
    submit: "Save",
    onSubmit: (values) => basedOn(site).put(`${path}/identity`, values),
  });
}

function remove({ site, sitePath: path }, intro) {
  confirmDanger({
    title: `Delete ${site.name}?`,
    intro,
    typeToConfirm: site.name,
    submit: "Delete site",
    onSubmit: () => api.delete(path),
    after: () => go("/sites"),
  });
}
