import { api } from "../../core/api.js";
import { reload } from "../../core/router.js";
import { confirmDanger, formDialog } from "../../widgets/dialogs.js";

const EXAMPLES = {
  A: "192.0.2.1",
  AAAA: "2001:db8::1",
  ANAME: "host.example.net.",
  CAA: "0 issue letsencrypt.org",
  CNAME: "host.example.net.",
  DS: "60485 13 2 d4b7…",
  HTTP: "https://example.net/",
  HTTPS: '1 . alpn="h2"',
  MX: "10 mail.example.net.",
  NAPTR: '100 10 "S" "SIP+D2U" "" _sip._udp.example.net.',
  NS: "ns1.example.net.",
  PTR: "host.example.net.",
  SPF: "v=spf1 mx -all",
  SRV: "10 5 443 host.example.net.",
  SSHFP: "4 2 9f1c…",
  SVCB: '1 host.example.net. port="8443"',
  TLSA: "3 1 1 0c72…",
  TXT: "v=spf1 mx -all",
};
const PARTS = {
  MX: ["priority", "server"],
  SRV: ["priority", "weight", "port", "host"],
  CAA: ["flags", "tag", "data"],
  HTTP: ["url"],
};

/** Each value as the line that one would type, beside the API's own form of it. */
export function valuesOf(record) {
  const textOf = (item) => (PARTS[record.type] ?? ["value"]).map((part) => item[part]).join(" ");
  return [record.value].flat().map((item) => ({ text: textOf(item), enabled: item.enabled !== false, item }));
}

export function recordName(record, domain) {
  return `${record.type} ${[record.name, domain.name].filter(Boolean).join(".")}`;
}

export function editRecord(domain, record) {
  const path = `/dns/${domain.domain_id}/records`;
  const before = record ? valuesOf(record) : [];
  const type = record?.type ?? "A";
  const showExample = ({ target }) => target.form.elements.lines.placeholder = EXAMPLES[target.value] ?? "";
  const types = [...new Set([...Object.keys(EXAMPLES), type])];

  function onSubmit({ lines, ...fields }) {
    // A line that was not touched goes back as it came, so that a value which is switched off stays off.
    const unchanged = (line) => fields.type === type && before.find(({ text }) => text === line)?.item;
    const value = lines.split("\n").filter((line) => line.trim()).map((line) => unchanged(line) || line.trim());
    if (!record) return api.post(path, { ...fields, value });
    return api.put(`${path}/${record.id}`, { ...fields, value, version: record.version }).catch(showNewer);
  }

  formDialog({
    title: record ? `Edit ${recordName(record, domain)}` : `Add a record to ${domain.name}`,
    fields: [
      { name: "type", label: "Type", options: types, value: type, half: true, onchange: showExample },
      { name: "ttl", label: "TTL in seconds", type: "number", min: 0, value: record?.ttl ?? 3600, half: true },
      { name: "name", label: "Name", value: record?.name, placeholder: "@", hint: `The part before .${domain.name}` },
      {
        name: "lines",
        label: "Values",
        rows: 4,
        required: true,
        value: before.map(({ text }) => text).join("\n"),
        placeholder: EXAMPLES[type],
        hint: "One on each line.",
      },
    ],
    submit: "Save record",
    done: "The record is saved.",
    onSubmit,
  });
}

export function deleteRecord(domain, record) {
  confirmDanger({
    title: `Delete ${recordName(record, domain)}?`,
    intro: `It will no longer answer with ${valuesOf(record).map(({ text }) => text).join(", ")}`,
    submit: "Delete record",
    onSubmit: () =>
      api.delete(`/dns/${domain.domain_id}/records/${record.id}`, { version: record.version }).catch(showNewer),
  });
}

/** Draws the list behind the dialog again, so that opening the record anew shows what it has now. */
function showNewer(error) {
  if (error.code === "record_changed") reload();
  throw error;
}
