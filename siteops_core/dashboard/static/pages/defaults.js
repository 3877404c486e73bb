// @ts-check
/** @import * as Api from "api-types" */
import { call } from "../core/calls.js";
import { h } from "../core/dom.js";
import { words } from "../core/format.js";
import { reload } from "../core/router.js";
import { iconButton, smallButton } from "../widgets/buttons.js";
import { formDialog } from "../widgets/dialogs.js";
import { optionsOf, several } from "../widgets/fields.js";
import { card, facts, pageHeader, titled } from "../widgets/layout.js";
import { actionsColumn, table } from "../widgets/table.js";

export default async function defaultsPage() {
  const read = await call("GET /defaults");
  return [
    pageHeader("Site defaults", {
      about: "What a newly created site gets. An account can have its own, and a site's tools apply them again.",
    }),
    await defaultsCard("For every new site", read, (body) => call("PUT /defaults/global", { body, read })),
  ];
}

/**
 * @param {string} title
 * @param {Api.AccountDefaults} defaults
 * @param {(changes: Api.AccountDefaults) => Promise<unknown>} save
 */
export async function defaultsCard(title, { email = "", timezone = "", recipes: chosen = [], users = [] }, save) {
  const recipes = await call("GET /recipes");
  const edit = () => {
    // A recipe that only someone else can see stays chosen.
    const unseen = chosen.filter((id) => !recipes.some((each) => each.recipe_id === id));
    const toRun = several("Recipes to run", optionsOf(recipes, "recipe_id", "title"), chosen, "Choose any number.");
    formDialog({
      title,
      fields: [
        { name: "email", label: "Administration email", type: "email", value: email, half: true },
        { name: "timezone", label: "Time zone", value: timezone, placeholder: "Europe/Berlin", half: true },
        recipes.length > 0 && toRun.element,
      ],
      submit: "Save defaults",
      onSubmit: (values) => {
        const wanted = [...unseen, ...toRun.chosen().map(Number)];
        return save({ ...values, recipes: [...new Set([...chosen.filter((id) => wanted.includes(id)), ...wanted])] });
      },
    });
  };
  const addUser = () =>
    formDialog({
      title: "A WordPress user for new sites",
      fields: [
        { name: "username", label: "Login", required: true, half: true },
        { name: "role", label: "Role", value: "administrator", required: true, half: true },
        { name: "email", label: "Email", type: "email", required: true },
      ],
      submit: "Save user",
      onSubmit: (user) => save({ users: [...users, user] }),
    });
  const titles = recipes.filter((each) => chosen.includes(each.recipe_id)).map((each) => each.title);
  return card(
    title,
    [
      facts({ "Administration email": email, "Time zone": timezone, "Recipes": titles.join(", ") }),
      table(
        [
          { label: "WordPress user", cell: (user) => titled(user.username, user.email) },
          { label: "Role", cell: (user) => words(user.role ?? "administrator") },
          actionsColumn((user) =>
            iconButton(
              "trash",
              `Remove ${user.username}`,
              () => save({ users: users.filter((each) => each !== user) }).then(reload),
            )
          ),
        ],
        users,
        h("div"),
      ),
    ],
    smallButton("Edit", edit, "Edit defaults"),
    smallButton("Add user", addUser),
  );
}
