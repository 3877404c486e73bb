import { api, basedOn } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { day, words } from "../../core/format.js";
import { reload } from "../../core/router.js";
import { may } from "../../core/session.js";
import { button, smallButton } from "../../widgets/buttons.js";
import { confirmDanger, formDialog, showSecret } from "../../widgets/dialogs.js";
import { optionsOf } from "../../widgets/fields.js";
import { listOf } from "../../widgets/form.js";
import { badge, card, columns, facts, notice } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";

export default function registrationTab(domain) {
  const { provider: registration } = domain;
  if (!domain.provider_id) {
    const attach = may("admin") && button("Attach a registrar", () => chooseRegistrar(domain), { kind: "primary" });
    const advice = "Once an administrator attaches its registrar, it can be managed here.";
    return card(null, empty("It is registered elsewhere", advice, attach));
  }
  const change = may("admin") && smallButton("Change registrar", () => chooseRegistrar(domain));
  if (registration.errors) return notice("bad", registration.errors.join(" "), change);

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
        "Automatic renewal": renewal(domain),
        "Nameservers": [nameservers.map((name) => h("div", name)), smallButton("Change", changeNameservers)],
        "Transfer lock": toggle("lock", registration.locked),
        "WHOIS privacy": toggle("privacy", registration.whois_privacy),
      }),
      smallButton("Transfer code", showCode),
      change,
    ),
    contacts.length > 0 &&
      card(
        "Contacts",
        facts(Object.fromEntries(contacts)),
        smallButton("Change a contact", () => changeContact(path, registration.contacts)),
      ),
  );
}

const CONTACT = {
  first_name: "First name",
  last_name: "Last name",
  org_name: "Organisation",
  email: "Email",
  phone: "Phone",
  address1: "Street",
  address2: "Second line",
  city: "City",
  state: "State or region",
  postal_code: "Postcode",
  country: "Country",
};

function changeContact(path, contacts) {
  const roles = Object.keys(contacts);
  const onchange = ({ target }) =>
    Object.keys(CONTACT).forEach((name) => target.form.elements[name].value = contacts[target.value][name] ?? "");
  formDialog({
    title: "Change a contact",
    fields: [
      { name: "role", label: "Contact", options: roles.map((role) => [role, words(role)]), half: true, onchange },
      ...Object.entries(CONTACT).map(([name, label]) => ({ name, label, value: contacts[roles[0]][name], half: true })),
    ],
    submit: "Save contact",
    onSubmit: ({ role, ...contact }) => api.post(`${path}/contacts`, { contacts: { [role]: contact } }),
  });
}

function renewal({ domain_id: id, name, auto_renew: isOn }) {
  const set = (auto_renew) => api.post(`/domain/${id}/renewal`, { auto_renew });
  const stop = () =>
    confirmDanger({
      title: `Stop renewing ${name}?`,
      intro: "When it expires, its sites and mail stop working, and anyone can register it.",
      submit: "Stop renewing",
      onSubmit: () => set(false),
    });
  return h(
    "span.row",
    isOn ? badge("On", "good") : badge(isOn === false ? "Off" : "Unknown", "warn"),
    isOn !== true && smallButton("Turn on", () => set(true).then(reload), "Turn renewal on"),
    isOn !== false && smallButton("Turn off", stop, "Turn renewal off"),
  );
}

async function chooseRegistrar(domain) {
  const [providers, types] = await Promise.all([api.get("/providers"), api.get("/provider-types")]);
  const slugs = types.filter((type) => type.kinds.includes("registrar")).map((type) => type.slug);
  const options = optionsOf(providers.filter((each) => slugs.includes(each.provider)), "provider_id");
  if (!options.length) throw new Error("No registrar is connected yet. Add one under Providers first.");
  formDialog({
    title: `The registrar of ${domain.name}`,
    intro: "Everyone who reaches the domain can then unlock it, read its transfer code and change its nameservers.",
    fields: [{
      name: "provider_id",
      label: "Registrar",
      options: [...options, ["", "None"]],
      value: domain.provider_id || options[0][0],
    }],
    submit: "Save registrar",
    onSubmit: (values) => basedOn(domain).put(`/domains/${domain.domain_id}/account`, values),
  });
}
