import { api } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { BRAND } from "../core/session.js";
import { brand } from "../widgets/brand.js";
import { button } from "../widgets/buttons.js";
import { form } from "../widgets/form.js";
import { card } from "../widgets/layout.js";

const WHO = { name: "user_login", label: "Username or email", autocomplete: "username", required: true };
const PASSWORD = {
  name: "user_password",
  label: "Password",
  type: "password",
  autocomplete: "current-password",
  required: true,
};
const CODE = { name: "tfa_code", label: "Code", autocomplete: "one-time-code", required: true };

/** Shown at any address until there is a session. The mailed links of resets and invites have pages of their own. */
export function signInPage() {
  const panel = h("div.padded.stack");
  const back = () => button("Back to signing in", askForPassword, { kind: "text" });

  function show(title, advice, content) {
    fill(panel, h("div", h("h1", title), advice ? h("p.muted", advice) : null), content);
    document.title = `${title} · ${BRAND}`;
    requestAnimationFrame(() => panel.contains(document.activeElement) || panel.querySelector("input, button").focus());
  }

  async function signIn(login) {
    const reply = await api.post("/login", { command: "signIn", login });
    if (reply.next === "tfa_code") askForCode(login);
    else if (reply.next === "mail") show("Check your mail", reply.info, back());
    else location.reload();
  }

  function askForPassword() {
    const beside = button("Forgot your password?", askWhoForgot, { kind: "text" });
    show("Sign in", "", form({ fields: [WHO, PASSWORD], submit: "Sign in", onSubmit: signIn, beside }));
  }

  function askForCode(login) {
    const onSubmit = (code) => signIn({ ...login, ...code });
    const advice = "Enter the code from your authenticator app, or a recovery code.";
    show("One more step", advice, form({ fields: [CODE], submit: "Verify", onSubmit, beside: back() }));
  }

  function askWhoForgot() {
    async function onSubmit(login) {
      await api.post("/login", { command: "reset", login });
      show("Check your mail", "If there is such a user, a link to choose a new password is on its way.", back());
    }
    show("Reset your password", "", form({ fields: [WHO], submit: "Mail a link", onSubmit, beside: back() }));
  }

  askForPassword();
  return h("main.entrance", brand(BRAND), card(null, panel));
}
