import { h } from "../../core/dom.js";
import { badge, copyable } from "../../widgets/layout.js";
import { table } from "../../widgets/table.js";

/** The DNS records that a mail vendor asks for, and whether it has seen each. */
export function neededRecords(records) {
  return table([
    { label: "Type", cell: (record) => badge(record.record_type) },
    { label: "Name", cell: (record) => h("strong", record.name || "@"), kind: "name" },
    {
      label: "Value",
      cell: (record) => copyable([record.priority, record.value].filter(Boolean).join(" ")),
      kind: "long",
    },
    { label: "State", cell: (record) => record.valid === "valid" ? badge("Seen", "good") : badge("Not seen", "warn") },
  ], records);
}
