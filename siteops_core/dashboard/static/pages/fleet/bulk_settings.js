import { api } from "../../core/api.js";
import { may } from "../../core/session.js";
import { formDialog } from "../../widgets/dialogs.js";
import { optionsOf } from "../../widgets/fields.js";
import { listOf } from "../../widgets/form.js";
import { idsOf, whereTo } from "./acting.js";

const SWITCH = [["true", "On"], ["false", "Off"]];
const CORE = [["all", "All releases"], ["minor", "Minor releases"], ["none", "None"]];
const INTERVALS = [
  ["weekly", "Weekly"],
  ["daily", "Daily"],
  ["12-hours", "Every 12 hours"],
  ["6-hours", "Every 6 hours"],
  ["1-hour", "Hourly"],
];

export function changeLabels(verb, targets) {
  const submit = verb === "add" ? "Add labels" : "Remove labels";
  formDialog({
    title: submit,
    intro: whereTo(targets),
    fields: [{
      name: "labels",
      label: "Labels",
      required: true,
      pattern: ".*[^,\\s].*",
      hint: "Put commas between them.",
    }],
    submit,
    onSubmit: ({ labels }) => api.post(`/labels/${verb}`, { labels: listOf(labels), environments: idsOf(targets) }),
    done: "Saved.",
  });
}

export async function changeSettings(targets) {
  const [accounts, jumpHosts] = may("admin")
    ? await Promise.all(["/accounts", "/jump-hosts"].map((path) => api.get(path)))
    : [];
  const choice = (name, label, options) => ({ name, label, options: [["", "As it is"], ...options], half: true });
  const text = (name, label, more) => ({ name, label, placeholder: "As it is", half: true, ...more });
  formDialog({
    title: "Change settings",
    intro: whereTo(targets),
    fields: [
      choice("updates.updates_enabled", "Automatic updates", SWITCH),
      choice("updates.updates_core", "Updates of WordPress", CORE),
      text("updates.updates_wait_days", "Days to wait after a release", { type: "number", min: 0, max: 365 }),
      choice("updates.updates_approve_major", "Major versions need approval", SWITCH),
      text("updates.updates_exclude_plugins", "Plugins never updated"),
      text("updates.updates_exclude_themes", "Themes never updated"),
      choice("backup_settings.interval", "Backups", INTERVALS),
      choice("monitor_enabled", "Uptime monitor", SWITCH),
      accounts && choice("customer_id", "Owning account", optionsOf(accounts, "account_id")),
      accounts && choice("account_id", "Paying account", optionsOf(accounts, "account_id")),
      jumpHosts?.length > 0 &&
      choice("jump_host_id", "Jump host", [
        [0, "None of their own"],
        ...optionsOf(jumpHosts, "jump_host_id", "address"),
      ]),
    ],
    submit: "Save",
    onSubmit: (values) => {
      const body = { environments: idsOf(targets) };
      for (const [path, value] of Object.entries(values).filter(([, value]) => value.trim())) {
        const [name, inner] = path.split(".");
        body[name] = inner ? { ...body[name], [inner]: value } : value;
      }
      return api.post("/selection/settings", body);
    },
    done: "Saved.",
  });
}
