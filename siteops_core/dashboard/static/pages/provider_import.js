import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { go } from "../core/router.js";
import { may } from "../core/session.js";
import { button } from "../widgets/buttons.js";
import { formDialog } from "../widgets/dialogs.js";
import { field } from "../widgets/fields.js";
import { toast } from "../widgets/toasts.js";
import { accountOptions, inAccount } from "./account_choice.js";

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
      {
        name: "account_id",
        label: "Into the account",
        options: accountOptions(accounts),
        hint: may("admin") && `A new one is named ${provider.name}.`,
      },
      choices,
      h("div", button("Select all", chooseAll, { kind: "text" })),
    ],
    submit: "Import",
    onSubmit: (values) => {
      const chosen = sites.filter((_, index) => values[index]);
      if (!chosen.length) throw new Error("Choose at least one site.");
      return inAccount(
        values.account_id,
        provider.name,
        (account_id) => api.post(`${path}/import`, { account_id, sites: chosen }),
      );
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

export async function orderSite({ name: vendor, provider, provider_id }) {
  formDialog({
    title: `Create a site at ${vendor}`,
    intro: "The host makes a new WordPress, and may charge for it.",
    fields: [
      { name: "name", label: "Name", required: true, minLength: 5, maxLength: 32, half: true },
      { name: "domain", label: "Domain (optional)", half: true },
      { name: "datacenter", label: "Data centre", required: true, hint: "As the host names it.", half: true },
      { name: "account_id", label: "Account", options: accountOptions(await api.get("/accounts")), half: true },
    ],
    submit: "Create site",
    onSubmit: (values) =>
      inAccount(
        values.account_id,
        values.name,
        (account_id) => api.post(`/providers/${provider}/new-site`, { site: { ...values, account_id, provider_id } }),
      ),
    after: ({ message, requested }) => {
      toast(message);
      go(requested ? "/site-requests" : "/jobs");
    },
  });
}
