import { api } from "../../core/api.js";
import { may } from "../../core/session.js";
import { smallButton } from "../../widgets/buttons.js";
import { confirmDanger, formDialog } from "../../widgets/dialogs.js";
import { copyable, facts, notice } from "../../widgets/layout.js";
import { plainly } from "./replies.js";

export function confirmationNotice(domain) {
  const where = "Add this record where the domain's DNS is served now, before you change its nameservers. " +
    "If it points here already, ask an administrator to confirm it.";
  const ask = () =>
    formDialog({
      title: `Confirm ${domain.name}`,
      intro: may("admin") ? "Confirm it only if you know that the domain belongs to this account." : where,
      fields: [!may("admin") && proofRecord(domain.proof)],
      submit: may("admin") ? "Confirm" : "Check and confirm",
      done: `${domain.name} is confirmed.`,
      onSubmit: () => api.post(`/domain/${domain.domain_id}/confirm`),
    });
  const text =
    "Its ownership is not confirmed. Until it is, its mail cannot be set up, and its owner can take it over.";
  return notice("warn", text, smallButton("Confirm ownership", ask));
}

/** Adds a domain, and if another account's is in the way, offers what can be done about that. */
export async function addOrAsk(values, after) {
  try {
    return await api.post("/domains", values).catch(plainly);
  } catch (error) {
    const { can_take_over: canTakeOver, can_allow_overlap: canAllow, proof } = error.reply;
    if (!canTakeOver && !canAllow) throw error;
    const effect = "Taking it over deletes the other account's records, forwards and sending for it.";
    const advice = proof ? "To show that it is yours, add this record where its DNS is served." : effect;
    confirmDanger({
      title: canTakeOver ? `Take over ${values.name}?` : `Add ${values.name} anyway?`,
      intro: canTakeOver ? `${error.message} ${advice}` : error.message,
      fields: [proof && proofRecord(proof)],
      submit: canTakeOver ? "Take over" : "Add anyway",
      onSubmit: () => addOrAsk({ ...values, [canTakeOver ? "take_over" : "allow_overlap"]: true }, after),
      after,
    });
  }
}

function proofRecord({ name, value }) {
  return facts({ Type: "TXT", Name: copyable(name), Value: copyable(value) });
}
