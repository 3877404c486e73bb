// @ts-check
/** Getting the advisories: from the provider, or from a file. */
/** @import * as Api from "api-types" */
import { FieldError } from "../core/api.js";
import { call } from "../core/calls.js";
import { count } from "../core/format.js";
import { reload } from "../core/router.js";
import { formDialog } from "../widgets/dialogs.js";
import { watchJob } from "../widgets/job_console.js";
import { toast } from "../widgets/toasts.js";
import { field } from "../widgets/fields.js";
import { base64Of } from "./fleet/components.js";

export async function fetchFeed() {
  watchJob("Fetching the advisories", "Advisories", await call("POST /advisories/fetch"));
}

export function uploadFeed() {
  const chooser = field({ name: "feed", label: "Feed", type: "file", accept: ".json,.gz", required: true });
  formDialog({
    title: "Upload advisories",
    intro: "A feed in Wordfence's format replaces the advisories in use. A large one takes a minute.",
    fields: [chooser],
    submit: "Upload",
    onSubmit: async () =>
      call("POST /advisories/upload", { body: { feed: await packed(chooser.querySelector("input").files[0]) } }),
    after: (/** @type {Api.FeedState} */ state) => {
      toast(`Imported ${count(state.count, "advisory", "advisories")}.`);
      return reload();
    },
  });
}

/** @param {File} file */
async function packed(file) {
  const stream = file.name.endsWith(".gz") ? file.stream() : file.stream().pipeThrough(new CompressionStream("gzip"));
  const blob = await new Response(stream).blob();
  if (blob.size > 45 * 1024 * 1024) {
    throw new FieldError("feed", "is too large. Import it on the server, with siteops advisories import");
  }
  return base64Of(blob);
}
