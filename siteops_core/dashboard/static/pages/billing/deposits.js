// @ts-check
/** Confirming the small deposits that prove a bank account. */
/** @import * as Api from "api-types" */
import { FieldError } from "../../core/api.js";
import { call } from "../../core/calls.js";
import { ago } from "../../core/format.js";
import { reload } from "../../core/router.js";
import { smallButton } from "../../widgets/buttons.js";
import { formDialog } from "../../widgets/dialogs.js";
import { listOf } from "../../widgets/form.js";
import { card, titled } from "../../widgets/layout.js";
import { actionsColumn, table } from "../../widgets/table.js";
import { toast } from "../../widgets/toasts.js";

/** For an administrator. There is none while no account waits. */
export async function pendingBanksCard() {
  const pending = await call("GET /billing/ach/pending");
  /** @param {Api.PendingBankAccount} bank */
  const nameOf = (bank) => `${bank.bank_name} ending in ${bank.last4}`;
  /** @param {Api.PendingBankAccount} bank */
  const verify = (bank) =>
    askForDeposits(
      nameOf(bank),
      (proof) =>
        call("POST /billing/ach/admin-verify", { body: { token_id: bank.token_id, user_id: bank.user_id, ...proof } }),
    );
  return pending.length > 0 && card(
    "Bank accounts to verify",
    table([
      { label: "Bank account", cell: (each) => titled(nameOf(each), each.user_email) },
      { label: "Added", cell: (each) => ago(each.added_date), kind: "extra muted" },
      actionsColumn((each) => smallButton("Verify", () => verify(each), `Verify ${nameOf(each)}`)),
    ], pending),
  );
}

/**
 * @param {string} name
 * @param {(proof: Api.Deposits) => Promise<{ message: string }>} send
 */
export function askForDeposits(name, send) {
  formDialog({
    title: `Verify ${name}`,
    fields: [{
      name: "proof",
      label: "From the bank statement",
      required: true,
      hint: "The two deposits in cents, as in 32, 45. Or the code of a single one.",
    }],
    submit: "Verify",
    onSubmit: ({ proof }) => send(proofOf(proof.trim())),
    after: ({ message }) => {
      toast(message);
      return reload();
    },
  });
}

/**
 * The processor allows few tries, so amounts are never sent as if they were a code.
 * @param {string} text
 */
function proofOf(text) {
  if (/^[a-z][a-z0-9]+$/i.test(text)) return { descriptor_code: text };
  const amounts = listOf(text, /[,\s]/);
  if (amounts.length === 2 && amounts.every((each) => /^0?[1-9]\d?$/.test(each))) return { amounts };
  throw new FieldError("proof", "Give two amounts in cents, as in 32, 45, or a code such as SM11AA.");
}
