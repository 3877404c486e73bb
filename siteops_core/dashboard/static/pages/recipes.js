import { api, basedOn } from "../core/api.js";
import { h } from "../core/dom.js";
import { may, session } from "../core/session.js";
import { addButton, iconButton } from "../widgets/buttons.js";
import { confirmDanger, formDialog } from "../widgets/dialogs.js";
import { badge, card, pageHeader } from "../widgets/layout.js";
import { empty } from "../widgets/states.js";
import { actionsColumn, table } from "../widgets/table.js";

export default async function recipesPage() {
  const isMine = (recipe) => may("admin") || recipe.user_id === session.me.user_id;
  const columns = [
    {
      label: "Title",
      cell: (recipe) => h("span.row", h("strong", recipe.title), recipe.public ? badge("Public") : null),
    },
    {
      label: "Begins with",
      cell: (recipe) => h("code.muted", recipe.content.split("\n")[0].slice(0, 80)),
      kind: "extra",
    },
    actionsColumn((recipe) =>
      isMine(recipe) && [
        iconButton("pencil", `Edit ${recipe.title}`, () => api.get(`/recipes/${recipe.recipe_id}`).then(edit)),
        iconButton("trash", `Delete ${recipe.title}`, () => remove(recipe)),
      ]
    ),
  ];
  const about = "Shell code under a title. To run one, select sites in the fleet.";
  return [
    pageHeader("Recipes", { about, actions: addButton("Add recipe", () => edit()) }),
    card(null, table(columns, await api.get("/recipes"), empty("No recipes yet"))),
  ];
}

function edit(recipe) {
  formDialog({
    title: recipe ? `Edit ${recipe.title}` : "Add a recipe",
    wide: true,
    fields: [
      { name: "title", label: "Title", value: recipe?.title, required: true },
      { name: "content", label: "Shell code", rows: 12, value: recipe?.content, required: true },
      may("admin") &&
      { name: "public", label: "Let every user run it", type: "checkbox", checked: Boolean(recipe?.public) },
    ],
    submit: "Save recipe",
    onSubmit: (values) =>
      recipe ? basedOn(recipe).put(`/recipes/${recipe.recipe_id}`, values) : api.post("/recipes", values),
  });
}

function remove(recipe) {
  confirmDanger({
    title: `Delete the recipe ${recipe.title}?`,
    intro: "Its code cannot be brought back.",
    submit: "Delete recipe",
    onSubmit: () => api.delete(`/recipes/${recipe.recipe_id}`),
  });
}
