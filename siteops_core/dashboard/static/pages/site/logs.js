import { api } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { ago, bytes } from "../../core/format.js";
import { reload, remember } from "../../core/router.js";
import { smallButton } from "../../widgets/buttons.js";
import { searchBox } from "../../widgets/fields.js";
import { card, chooser, masterDetail, titled } from "../../widgets/layout.js";
import { empty, shortly } from "../../widgets/states.js";

const LINES = 1000;

export default async function logsTab(place, { query }) {
  const [live, archived] = await Promise.all([
    api.get(`${place.path}/logs`),
    api.get(`${place.storedPath}/logs-archive`),
  ]);
  const logs = [...live.files.map((file) => liveLog(place, file)), ...archived.map((file) => archivedLog(place, file))];
  if (!logs.length) {
    return card(null, empty("No logs were found", live.debugger ? "" : "WP_DEBUG is off on this site."));
  }
  const chosen = logs.find((log) => log.id === query.log) ?? logs[0];
  const entries = logs.map((log) => ({
    content: titled(log.name, log.detail),
    href: place.href("logs", { log: log.id }),
    isCurrent: log === chosen,
  }));
  return masterDetail(card("Logs", chooser("Logs", entries)), await shortly(() => viewer(chosen, query.q ?? "")));
}

function liveLog(place, { name, path, size, modified_at: modified }) {
  const read = async () =>
    (await api.post(`${place.path}/logs/fetch`, { file: path, limit: LINES })).content.split("\n");
  return { id: path, name, detail: [`${bytes(size)}, `, ago(modified)], read };
}

function archivedLog(place, { name, size }) {
  const view = () => api.get(`${place.storedPath}/logs-archive/view`, { file: name, lines: LINES });
  const read = async () => (await view()).content.split("\n").reverse();
  return { id: `archive:${name}`, name, detail: `${bytes(size)}, archived`, read };
}

async function viewer(log, wanted) {
  const lines = (await log.read()).filter(Boolean);
  const text = h("pre.output", { tabIndex: 0 });
  function show(q) {
    const found = lines.filter((line) => line.toLowerCase().includes(q.toLowerCase()));
    text.textContent = found.join("\n") || (q ? "No line matches." : "This log is empty.");
  }
  const search = searchBox("Search", wanted, (q) => {
    remember({ log: log.id, q });
    show(q);
  });
  show(wanted);
  return card(h("span.row", log.name, h("small", "newest first")), text, search, smallButton("Refresh", reload));
}
