import { api } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { reload } from "../../core/router.js";
import { smallButton } from "../../widgets/buttons.js";
import { confirmDanger, formDialog, showSecret } from "../../widgets/dialogs.js";
import { currentPasswordField } from "../../widgets/fields.js";
import { badge, card, copyable, padded } from "../../widgets/layout.js";

export function twoFactorCard({ tfa_enabled: isOn }) {
  return card(
    h("span.row", "Two-factor sign-in", isOn ? badge("On", "good") : badge("Off")),
    padded(h("p.muted", "Signing in then also takes a code from an authenticator app.")),
    isOn ? smallButton("Turn off", turnOff) : smallButton("Turn on", turnOn),
  );
}

async function turnOn() {
  const { url, qr_code: src } = await api.post("/me/tfa_activate");
  formDialog({
    title: "Turn on two-factor sign-in",
    intro: "Scan this with your authenticator app, and enter the code that it shows.",
    fields: [
      h("div.stack", h("img.qr-code", { src, alt: "QR code" })),
      h("p.muted", "Or type this key: ", copyable(new URL(url).searchParams.get("secret"))),
      {
        name: "token",
        label: "Code",
        autocomplete: "one-time-code",
        inputMode: "numeric",
        required: true,
        autofocus: true,
      },
    ],
    submit: "Confirm",
    onSubmit: (values) => api.post("/me/tfa_validate", values),
    after: async ({ recovery_codes: codes }) => {
      await reload();
      showSecret("Recovery codes", "Each works once in place of a code. They are shown only now.", codes.join("\n"));
    },
  });
}

function turnOff() {
  confirmDanger({
    title: "Turn off two-factor sign-in?",
    intro: "Your authenticator's key and your recovery codes stop working.",
    submit: "Turn off",
    fields: [currentPasswordField()],
    onSubmit: (values) => api.post("/me/tfa_deactivate", values),
  });
}
