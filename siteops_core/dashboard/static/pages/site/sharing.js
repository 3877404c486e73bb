// @ts-check
/** Whose a site is, and who else reaches it. */
/** @import * as Api from "api-types" */
import { call } from "../../core/calls.js";
import { count } from "../../core/format.js";
import { may } from "../../core/session.js";
import { smallButton } from "../../widgets/buttons.js";
import { formDialog } from "../../widgets/dialogs.js";
import { optionsOf, several } from "../../widgets/fields.js";
import { card, facts } from "../../widgets/layout.js";
import { toast } from "../../widgets/toasts.js";

/** @param {{ site: Api.FullSite }} place */
export async function belongingCard({ site }) {
  const details = await call("GET /sites/{site_id}/details", { path: { site_id: site.site_id } });
  const { account, shared_with: reachedBy } = details;
  const shares = reachedBy.filter((each) => ![site.account_id, site.customer_id].includes(each.account_id));
  const nameOf = (id) => [account, ...reachedBy].find((each) => each.account_id === id)?.name ?? false;
  return card(
    "Accounts",
    facts({
      "Customer": nameOf(site.customer_id),
      "Paid for by": nameOf(site.account_id),
      "Shared with": shares.map((each) => each.name).join(", ") || "Nobody",
    }),
    may("manage_users") && !site.is_guest && smallButton("Invite someone", () => invite(site)),
    may("admin") && smallButton("Move or share", () => assign(details, shares)),
  );
}

/**
 * @param {Api.SiteOverview} details
 * @param {Api.AccountName[]} shares
 */
async function assign(details, shares) {
  const { site } = details;
  const options = optionsOf(await call("GET /accounts"), "account_id");
  const shared = several(
    "Shared with",
    options,
    shares.map((each) => each.account_id),
    "Their members work on the site, and cannot delete it.",
  );
  formDialog({
    title: `Accounts of ${site.name}`,
    intro: "The members of an account that you take away lose the site at once.",
    fields: [
      {
        name: "customer_id",
        label: "Customer",
        options: [["", "None"], ...options],
        value: site.customer_id ?? "",
        half: true,
      },
      { name: "account_id", label: "Paid for by", options, value: site.account_id, half: true },
      shared.element,
    ],
    submit: "Save accounts",
    onSubmit: (values) =>
      call("PUT /sites/{site_id}/accounts", {
        path: { site_id: site.site_id },
        body: { ...values, shared_with: shared.chosen() },
        read: details,
      }),
  });
}

/** @param {Api.FullSite} site */
async function invite({ site_id, name }) {
  const reach = await call("GET /sites/{site_id}/invite-preview", { path: { site_id } });
  formDialog({
    title: `Invite someone to ${name}`,
    intro: `They get full access to ${reach.account_name}, with its ${count(reach.total_sites, "site")} and ${
      count(reach.total_domains, "domain")
    }.`,
    fields: [{ name: "email", label: "Email", type: "email", required: true }],
    submit: "Send invite",
    onSubmit: (body) => call("POST /sites/{site_id}/invite", { path: { site_id }, body }),
    after: ({ message }) => toast(message),
  });
}
