import { api } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { reload } from "../../core/router.js";
import { refreshMe, session } from "../../core/session.js";
import { smallButton } from "../../widgets/buttons.js";
import { currentPasswordField } from "../../widgets/fields.js";
import { form } from "../../widgets/form.js";
import { card, columns, notice, padded, pageHeader } from "../../widgets/layout.js";
import { toast } from "../../widgets/toasts.js";
import { applicationPasswordsCard } from "./application_passwords.js";
import { loginsCard } from "./logins.js";
import { twoFactorCard } from "./two_factor.js";

export default async function profilePage() {
  const [passwords, logins] = await Promise.all([applicationPasswordsCard(), loginsCard(), refreshMe()]);
  const { me } = session;
  return [
    pageHeader("Profile", { about: `Signed in as ${me.username}` }),
    !me.email_confirmed && notice("warn", `Confirm ${me.email} by the link that was mailed to it.`),
    columns(h("div.stack", detailsCard(me), twoFactorCard(me), newsletterCard(me)), h("div.stack", passwords, logins)),
  ];
}

function detailsCard(me) {
  const fields = [
    { name: "display_name", label: "Display name", value: me.name, required: true },
    { name: "first_name", label: "First name", value: me.first_name, half: true },
    { name: "last_name", label: "Last name", value: me.last_name, half: true },
    { name: "email", label: "Email", type: "email", value: me.email, required: true },
    {
      name: "new_password",
      label: "New password",
      type: "password",
      autocomplete: "new-password",
      hint: "Leave it empty to keep yours. A new one signs out your other browsers.",
    },
    currentPasswordField({ hint: "Needed to change your email or your password." }),
  ];
  async function onSubmit(values) {
    await api.put("/me/profile", { ...values, new_password: values.new_password || undefined });
    toast("Your profile is saved.");
    await reload();
  }
  return card("Details", padded(form({ fields, submit: "Save profile", onSubmit })));
}

function newsletterCard({ roles }) {
  const isOn = roles.includes("email_subscriber");
  const turn = () => api.post("/me/email-subscriber", { enabled: !isOn }).then(reload);
  return card(
    "Newsletter",
    padded(h("p.muted", isOn ? "You get it by mail." : "You do not get it.")),
    smallButton(isOn ? "Unsubscribe" : "Subscribe", turn),
  );
}
