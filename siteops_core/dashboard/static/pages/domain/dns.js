import { api, download } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { reload } from "../../core/router.js";
import { addButton, button, iconButton } from "../../widgets/buttons.js";
import { badge, card } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { actionsColumn, searchableTable } from "../../widgets/table.js";
import { deleteRecord, editRecord, recordName, valuesOf } from "./records.js";
import { plainly } from "./replies.js";
import { importZone } from "./zone_import.js";

export default async function dnsTab(domain) {
  const create = () => api.post(`/domain/${domain.domain_id}/activate-dns-zone`).then(reload, plainly);
  if (!domain.remote_id) {
    return card(null, empty("Its DNS is not managed here", "", button("Create zone", create, { kind: "primary" })));
  }
  const { records, nameservers } = await api.get(`/dns/${domain.domain_id}`).catch((error) => {
    if (error.code !== "zone_missing") throw error;
    return {};
  });
  if (!records) {
    const advice = "It was deleted there, so its names do not answer. A new zone starts empty.";
    const again = button("Create the zone again", create, { kind: "primary" });
    return card(null, empty("The DNS provider no longer has this zone", advice, again));
  }
  const value = ({ text, enabled }) =>
    h("div.clamped", { title: text }, h("code", text), !enabled && [" ", badge("Off")]);
  const actions = (record) =>
    record.read_only ? h("span", { title: record.read_only }, badge("Read-only")) : [
      iconButton("pencil", `Edit ${recordName(record, domain)}`, () => editRecord(domain, record)),
      iconButton("trash", `Delete ${recordName(record, domain)}`, () => deleteRecord(domain, record)),
    ];
  return [
    searchableTable({
      noun: "record",
      rows: records,
      textOf: (record) => [record.type, record.name, ...valuesOf(record).map(({ text }) => text)].join(" "),
      whenEmpty: empty("The zone is empty", "Add a record, or import a zone file."),
      actions: [
        button("Import", () => importZone(domain)),
        button("Export", () => download(`/domains/${domain.domain_id}/zone`, `${domain.name}.zone`)),
        addButton("Add record", () => editRecord(domain)),
      ],
      columns: [
        { label: "Type", cell: (record) => badge(record.type) },
        { label: "Name", cell: (record) => h("strong", record.name || "@"), kind: "name" },
        { label: "Value", cell: (record) => valuesOf(record).map(value), kind: "long" },
        { label: "TTL", cell: (record) => record.ttl, kind: "number extra muted" },
        actionsColumn(actions),
      ],
    }),
    nameservers.length > 0 && h("p.muted", `Served by ${nameservers.join(", ")}`),
  ];
}
