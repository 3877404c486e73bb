import { api, basedOn, pathOf, request } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { count, dateAndTime } from "../../core/format.js";
import { button, smallButton } from "../../widgets/buttons.js";
import { dialog, formDialog } from "../../widgets/dialogs.js";
import { listOf } from "../../widgets/form.js";
import { card, chooser, masterDetail, titled, toolbar } from "../../widgets/layout.js";
import { empty, later } from "../../widgets/states.js";

export default async function capturesTab(place, { query, signal }) {
  const captures = await api.get(`${place.storedPath}/captures`);
  const captureNow = () => api.get(`${place.path}/captures/new`).then(place.watch("Capture"));
  const actions = [
    button("Choose pages", () => choosePages(place)),
    button("Capture now", captureNow, { kind: "primary" }),
  ];
  if (!captures.length) {
    return card(null, empty("No captures yet", "A capture is a picture of each chosen page.", actions));
  }
  const chosen = captures.find((each) => String(each.capture_id) === query.capture) ?? captures[0];
  const entries = captures.map((each) => ({
    content: titled(dateAndTime(each.created_at), count(each.pages.length, "page")),
    href: place.href("captures", { capture: each.capture_id }),
    isCurrent: each === chosen,
  }));
  return [
    toolbar(h("span.muted", "How the pages looked."), actions),
    masterDetail(
      card("Captures", chooser("Captures", entries)),
      h("div.captures", chosen.pages.map((page) => picture(page, signal))),
    ),
  ];
}

/** An `img` cannot send the nonce, so the picture is fetched. */
function picture({ name, image_url: url }, signal) {
  let src;
  const image = (selector) => h(selector, { src, alt: `The page ${name}` });
  async function load() {
    src = URL.createObjectURL(await (await request("GET", pathOf(url), { signal })).blob());
    signal.addEventListener("abort", () => URL.revokeObjectURL(src));
    return image("img");
  }
  return card(
    name,
    later(load),
    smallButton("Enlarge", () => dialog(name, image("img.picture"), { wide: true }), `Enlarge ${name}`),
  );
}

function choosePages(place) {
  const value = place.environment.capture_pages.map((each) => each.page).join("\n") || "/";
  formDialog({
    title: `Pages to capture on ${place.label}`,
    fields: [{ name: "paths", label: "Paths, one on each line", rows: 6, value, required: true }],
    submit: "Save pages",
    onSubmit: ({ paths }) =>
      basedOn(place.site).post(`${place.path}/captures`, { pages: listOf(paths, "\n").map((page) => ({ page })) }),
  });
}
