/** The lines and sums of an invoice, whether it has been issued or is the next one. */

import { h } from "../../core/dom.js";
import { money } from "../../core/format.js";
import { titled } from "../../widgets/layout.js";
import { table } from "../../widgets/table.js";

export function invoiceLines({ line_items: lines, net, taxes, total, currency, tax_note: note }) {
  const sum = (label, amount, tag = "span") => h("div.entry.total", h(tag, label), h(tag, money(amount, currency)));
  return [
    table([
      { label: "Item", cell: (line) => titled(line.name, line.description.map((each) => each.value).join(" ")) },
      { label: "Quantity", cell: (line) => line.quantity.toLocaleString(), kind: "number" },
      { label: "Amount", cell: (line) => money(line.amount, currency), kind: "number" },
    ], lines),
    taxes.length > 0 && [sum("Net", net), taxes.map((tax) => sum(`${tax.name} ${Number(tax.percent)}%`, tax.amount))],
    sum("Total", total, "strong"),
    note ? h("p.entry.muted", note) : null,
  ];
}
