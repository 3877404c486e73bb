// @ts-check
/** @import * as Api from "api-types" */
import { call } from "../../core/calls.js";
import { go } from "../../core/router.js";
import { menu } from "../../widgets/buttons.js";
import { confirmDanger, formDialog } from "../../widgets/dialogs.js";

/**
 * The menu of saved views. `filters` is read when one is saved.
 * @param {Api.SavedView[]} views
 * @param {Record<string, string>} filters
 */
export function viewsMenu(views, filters) {
  const save = () =>
    formDialog({
      title: "Save this view",
      intro: "It keeps the search, the filters, the order and the layout. Only you see it.",
      fields: [{ name: "name", label: "Name", required: true, hint: "A view of the same name is replaced." }],
      submit: "Save view",
      onSubmit: ({ name }) => call("POST /me/views", { body: { name, filters } }),
    });
  const remove = () =>
    confirmDanger({
      title: "Delete a view",
      fields: [{ name: "name", label: "View", options: views.map((view) => view.name) }],
      submit: "Delete view",
      onSubmit: (body) => call("DELETE /me/views", { body }),
    });
  return menu("Views", [
    ...views.map((view) => ({ label: view.name, action: () => go("/sites", view.filters) })),
    { label: "Save this view…", action: save },
    views.length > 0 && { label: "Delete a view…", action: remove, danger: true },
  ], { named: true });
}
