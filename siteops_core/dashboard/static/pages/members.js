import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { reload } from "../core/router.js";
import { may, refreshMe, session } from "../core/session.js";
import { iconButton, smallButton } from "../widgets/buttons.js";
import { confirmDanger, formDialog } from "../widgets/dialogs.js";
import { badge, card, titled } from "../widgets/layout.js";
import { empty } from "../widgets/states.js";
import { actionsColumn, table } from "../widgets/table.js";
import { toast } from "../widgets/toasts.js";

export const LEVELS = {
  "full-billing": "Owner",
  "full": "Full access",
  "sites-only": "Sites only",
  "domains-only": "Domains only",
};

export function membersCard({ account, users, invites }, manages) {
  const path = `/accounts/${account.account_id}`;

  function invite() {
    const needsOwner = may("admin") && !users.some((each) => each.level === "full-billing");
    formDialog({
      title: `Invite someone to ${account.name}`,
      fields: [
        { name: "invite", label: "Email", type: "email", required: true },
        { name: "level", label: "Level", options: Object.entries(LEVELS).slice(needsOwner ? 0 : 1), value: "full" },
      ],
      submit: "Send invite",
      onSubmit: ({ invite, level }) =>
        level === "full-billing"
          ? api.post(`${path}/owner-invites`, { invite })
          : api.post(`${path}/invites`, { invite, level }),
      after: ({ message }) => {
        toast(message);
        return reload();
      },
    });
  }

  function changeLevel(member) {
    const hint = "An account has one owner, who pays for it and manages its members.";
    formDialog({
      title: `Level of ${member.email}`,
      fields: [{ name: "level", label: "Level", options: Object.entries(LEVELS), value: member.level, hint }],
      submit: "Save",
      onSubmit: (values) => values.level === "full-billing" ? null : setLevel(member, values.level),
      after: (saved) => saved ? reload() : handOver(member),
    });
  }

  const setLevel = (member, level) => api.put(`${path}/users/${member.user_id}/level`, { level });

  function handOver(member) {
    const owner = users.find((each) => each.level === "full-billing");
    const loser = owner?.user_id === session.me.user_id ? "You" : owner?.email;
    confirmDanger({
      title: `Make ${member.email} the owner of ${account.name}?`,
      intro: `They will pay for it and manage its members. ${
        loser ? `${loser} will keep full access, and no longer be the owner.` : ""
      }`,
      submit: "Hand over",
      onSubmit: () => setLevel(member, "full-billing"),
      after: () => refreshMe().then(reload),
    });
  }

  function remove({ email, invite_id: inviteId, user_id: userId }) {
    confirmDanger({
      title: inviteId ? `Withdraw the invite of ${email}?` : `Remove ${email}?`,
      intro: `They will have no access to ${account.name}.`,
      submit: inviteId ? "Withdraw" : "Remove",
      onSubmit: () => api.delete(inviteId ? `${path}/invites/${inviteId}` : `${path}/users/${userId}`),
    });
  }

  const columns = [
    { label: "Person", cell: (each) => titled(each.name || each.email, each.name && each.email) },
    { label: "Level", cell: (each) => h("span.row", LEVELS[each.level], each.invite_id && badge("Invited", "warn")) },
    manages && actionsColumn((each) =>
      (each.invite_id || each.level !== "full-billing") && [
        each.user_id && iconButton("pencil", `Change the level of ${each.email}`, () => changeLevel(each)),
        iconButton("trash", `Remove ${each.email}`, () => remove(each)),
      ]
    ),
  ];
  return card(
    "Members",
    table(columns, [...users, ...invites], empty("No members yet")),
    manages && smallButton("Invite", invite),
  );
}
