import { api } from "../../core/api.js";
import { go } from "../../core/router.js";
import { attempt } from "../../widgets/buttons.js";
import { formDialog } from "../../widgets/dialogs.js";
import { optionsOf } from "../../widgets/fields.js";
import { inAccount } from "../account_choice.js";
import { checkedConnection, connectionFields, UNCHECKED } from "../site/connection.js";
import { sitePath } from "../site/paths.js";

export async function addSite() {
  const [accounts, keys] = await Promise.all([api.get("/accounts"), api.get("/keys")]);

  async function onSubmit({ name, site, account, key, ...values }) {
    const connection = await checkedConnection(values, { name, site, key, account_id: account });
    const fields = { name, site, key, provider: "ssh", environments: [{ environment: "Production", ...connection }] };
    return inAccount(
      account,
      name,
      (owner) => api.post("/sites", { ...fields, account_id: owner, customer_id: owner }),
    );
  }

  formDialog({
    title: "Add a site",
    intro: "A WordPress site that is already on a server. Nothing is installed on it.",
    fields: [
      {
        name: "name",
        label: "Domain",
        placeholder: "example.com",
        required: true,
        half: true,
        oninput: suggestSlug,
      },
      { name: "site", label: "Short name", placeholder: "example", required: true, half: true },
      ...connectionFields(),
      {
        name: "key",
        label: "SSH key",
        options: [["", "The main key"], ...optionsOf(keys, "key_id", "title")],
        half: true,
      },
      {
        name: "account",
        label: "Account",
        options: [["", "A new one"], ...optionsOf(accounts, "account_id")],
        half: true,
      },
      UNCHECKED,
    ],
    submit: "Connect site",
    onSubmit,
    after: async ({ site_id: siteId }) => {
      await attempt(() => api.get(`/sites/${siteId}/production/sync/data`));
      go(sitePath(siteId), { added: 1 });
    },
  });
}

/** A default value gives way to anything that was typed. */
function suggestSlug({ target }) {
  const name = target.value.toLowerCase().replace(/^(https?:\/\/)?(www\.)?/, "");
  target.form.elements.site.defaultValue = name.split(".")[0].replace(/[^a-z0-9]/g, "");
}
