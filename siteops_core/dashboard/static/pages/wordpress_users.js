import { api } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { count, words } from "../core/format.js";
import { href, remember } from "../core/router.js";
import { attempt, button, menu } from "../widgets/buttons.js";
import { picker, searchBox } from "../widgets/fields.js";
import { card, link, pageHeader, titled, toolbar } from "../widgets/layout.js";
import { empty } from "../widgets/states.js";
import { actionsColumn, table } from "../widgets/table.js";
import { changeUser, USER_CHANGES } from "./fleet/user_changes.js";
import { environmentLabel, sitePath } from "./site/paths.js";

const ROLES = [["", "Any role"], ["administrator", "Administrators"], ["editor", "Editors"], ["author", "Authors"]];
const TYPING_MS = 200;

/** By email where there is one, since the same login may be someone else's on another site. */
const identity = (user) => user.user_email.toLowerCase() || user.user_login;

function changes(targets, user, deeds) {
  return deeds.map((deed) => {
    const { submit, danger } = USER_CHANGES[deed];
    return { label: submit, danger, action: async () => changeUser(deed, await targets(), user) };
  });
}

export default async function wordpressUsersPage({ query: filters }) {
  const holder = card();
  const total = h("span.muted", { role: "status" });
  const everywhere = () => api.get("/environments");
  let latest = 0, typing;

  function actions(user) {
    const deeds = ["set-role", "reset-password", "end-sessions", "remove"];
    const here = changes(() => [user], user.user_login, deeds).map((each) => ({
      ...each,
      label: `${each.label} here`,
    }));
    const all = user.user_email ? changes(everywhere, identity(user), deeds.slice(1)) : [];
    const items = [...here, ...all.map((each) => ({ ...each, label: `${each.label} everywhere` }))];
    return menu(`Actions for ${user.user_login} on ${environmentLabel(user)}`, items);
  }

  const columns = [
    { label: "User", cell: (user) => titled(user.user_login, user.user_email) },
    { label: "Name", cell: (user) => user.display_name, kind: "extra" },
    { label: "Site", cell: (user) => link(environmentLabel(user), href(sitePath(user.site_id, user.environment))) },
    {
      label: "Role",
      cell: (user) => user.roles.split(",").map(words).join(", ") || "Rights of their own",
      kind: "extra",
    },
    actionsColumn(actions),
  ];

  async function show(changed) {
    if (changed) remember(Object.assign(filters, changed));
    const asked = ++latest;
    const users = await api.get("/wordpress-users", { search: filters.q, role: filters.role });
    if (asked !== latest) return;
    total.textContent = count(users.length, "account");
    fill(
      holder,
      table(columns, users, empty("No user matches", "Subscribers and customers are found by asking the sites.")),
    );
  }

  const search = searchBox("Login, name or email", filters.q ?? "", (q) => {
    clearTimeout(typing);
    typing = setTimeout(() => holder.isConnected && attempt(() => show({ q })), TYPING_MS);
  });
  await show();
  return [
    pageHeader("WordPress users", {
      about: "Everyone who is more than a subscriber or a customer, as of each site's last sync. Add one from Sites.",
      actions: button("Ask the sites", async () => changeUser("lookup", await everywhere(), filters.q)),
    }),
    toolbar([search, picker("Role", ROLES, filters.role, (role) => attempt(() => show({ role }))), total]),
    holder,
  ];
}
