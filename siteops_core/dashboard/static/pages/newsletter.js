// @ts-check
/** @import * as Api from "api-types" */
import { call } from "../core/calls.js";
import { ago, count } from "../core/format.js";
import { addButton, menu } from "../widgets/buttons.js";
import { confirmDanger, formDialog } from "../widgets/dialogs.js";
import { badge, card, pageHeader, titled } from "../widgets/layout.js";
import { empty } from "../widgets/states.js";
import { actionsColumn, table } from "../widgets/table.js";
import { toast } from "../widgets/toasts.js";

const POST = "/newsletter/{newsletter_id}";

export default async function newsletterPage() {
  const write = () => edit("Write a post", {}, (body) => call("POST /newsletter", { body }));
  return [
    pageHeader("Newsletter", {
      about: "Posts are mailed to the users who subscribe on their profile.",
      actions: addButton("Write a post", write),
    }),
    card(
      null,
      table(
        [
          {
            label: "Post",
            cell: (post) =>
              titled(
                post.title,
                post.mailed_at && [`Mailed to ${count(post.mailed_to, "subscriber")} `, ago(post.mailed_at)],
              ),
          },
          { label: "State", cell: (post) => post.published ? badge("Published", "good") : badge("Draft"), kind: "fit" },
          actionsColumn(actions),
        ],
        await call("GET /newsletter"),
        empty("No posts yet"),
      ),
    ),
  ];
}

function edit(title, post, onSubmit) {
  formDialog({
    title,
    wide: true,
    fields: [
      { name: "title", label: "Title", value: post.title, required: true },
      {
        name: "body",
        label: "Text",
        rows: 14,
        value: post.body,
        required: true,
        hint: "Markdown. Saving mails nobody.",
      },
    ],
    submit: "Save post",
    onSubmit,
  });
}

/** @param {Api.ListedPost} post */
function actions({ newsletter_id, title, published, mailed_at: mailedAt }) {
  const path = { newsletter_id };
  const change = (body) => call(`PUT ${POST}`, { path, body });
  const send = (to) =>
    call(`POST ${POST}/action`, { path, body: { send_to: to } }).then(({ message }) => toast(message));
  const ask = (submit, intro, onSubmit) => ({
    label: submit,
    action: () => confirmDanger({ title: `${submit}: ${title}?`, intro, submit, onSubmit }),
  });
  return menu(`Actions for ${title}`, [
    { label: "Edit", action: async () => edit(`Edit ${title}`, await call(`GET ${POST}`, { path }), change) },
    { label: "Send me a preview", action: () => send("preview") },
    published
      ? ask("Unpublish", "Copies that are still unsent stay so.", () => change({ published: false }))
      : ask("Publish", mailedAt ? "It is not mailed again." : "Every subscriber is mailed at once.", () =>
        change({ published: true })),
    published && ask("Send to all again", "Those who have it get it a second time.", () => send("all")),
    {
      ...ask("Delete", "Copies that are still unsent go with it.", () => call(`DELETE ${POST}`, { path })),
      danger: true,
    },
  ]);
}
