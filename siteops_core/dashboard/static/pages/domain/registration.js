import { api } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { day, words } from "../../core/format.js";
import { reload } from "../../core/router.js";
import { smallButton } from "../../widgets/buttons.js";
import { formDialog, showSecret } from "../../widgets/dialogs.js";
import { listOf } from "../../widgets/form.js";
import { badge, card, columns, facts, notice } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";

export default function registrationTab(domain) {
  const { provider: registration } = domain;
  if (!domain.provider_id) {
    return card(null, empty("It is registered elsewhere", "With its registrar connected, it can be managed here."));
  }
  if (registration.errors) return notice("bad", registration.errors.join(" "));

  const path = `/domain/${domain.domain_id}`;
  const nameservers = registration.nameservers.map((each) => each.value);
  const toggle = (name, state) => {
    const other = state === "on" ? "off" : "on";
    const turn = () => api.get(`${path}/${name}_${other}`).then(reload);
    return h(
      "span.row",
      badge(words(state), state === "on" ? "good" : "warn"),
      smallButton(`Turn ${other}`, turn, `Turn ${name} ${other}`),
    );
  };
  const showCode = async () => {
    const { content } = await api.get(`${path}/auth_code`);
    showSecret("Transfer code", `Whoever has it can move ${domain.name} to another registrar.`, content);
  };
  const changeNameservers = () =>
    formDialog({
      title: `Nameservers of ${domain.name}`,
      intro: "Its sites and mail stop working if these do not serve its records.",
      fields: [{
        name: "lines",
        label: "Nameservers, one on each line",
        rows: 4,
        value: nameservers.join("\n"),
        required: true,
      }],
      submit: "Change nameservers",
      onSubmit: ({ lines }) => api.post(`${path}/nameservers`, { nameservers: listOf(lines) }),
    });
  const contact = (each) => [`${each.first_name ?? ""} ${each.last_name ?? ""}`, h("div.muted", each.email)];
  const contacts = Object.entries(registration.contacts).filter(([, each]) => each.email).map((
    [role, each],
  ) => [words(role), contact(each)]);
  return columns(
    card(
      "Registration",
      facts({
        "Status": words(registration.status),
        "Expires": day(domain.expires_at),
        "Nameservers": [nameservers.map((name) => h("div", name)), smallButton("Change", changeNameservers)],
        "Transfer lock": toggle("lock", registration.locked),
        "WHOIS privacy": toggle("privacy", registration.whois_privacy),
      }),
      smallButton("Transfer code", showCode),
    ),
    contacts.length > 0 && card("Contacts", facts(Object.fromEntries(contacts))),
  );
}
