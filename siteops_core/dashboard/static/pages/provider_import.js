import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { go } from "../core/router.js";
import { button } from "../widgets/buttons.js";
import { formDialog } from "../widgets/dialogs.js";
import { field, optionsOf } from "../widgets/fields.js";
import { toast } from "../widgets/toasts.js";

export async function importSites(provider) {
  const path = `/providers/${provider.provider_id}`;
  const [sites, accounts] = await Promise.all([api.get(`${path}/remote-sites`), api.get("/accounts")]);
  if (!sites.length) throw new Error(`${provider.name} lists no sites.`);
  const choices = h(
    "div.choices",
    sites.map((site, index) => field({ name: index, label: site.label || site.name, type: "checkbox" })),
  );
  const chooseAll = () => choices.querySelectorAll("input").forEach((box) => box.checked = true);
  formDialog({
    title: `Import sites from ${provider.name}`,
    intro: "Each comes with its SSH logins. Those that are here already are skipped.",
    fields: [
      { name: "account_id", label: "Into the account", options: optionsOf(accounts, "account_id"), required: true },
      choices,
      h("div", button("Select all", chooseAll, { kind: "text" })),
    ],
    submit: "Import",
    onSubmit: (values) => {
      const chosen = sites.filter((_, index) => values[index]);
      if (!chosen.length) throw new Error("Choose at least one site.");
      return api.post(`${path}/import`, { account_id: values.account_id, sites: chosen });
    },
    after: ({ message, failed }) => {
      toast(message);
      for (const { remote_id: id, error } of failed) {
        toast(`${sites.find((site) => site.remote_id === id)?.name ?? id}: ${error}`, "bad");
      }
      go("/sites");
    },
  });
}
