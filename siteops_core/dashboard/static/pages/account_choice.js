// @ts-check
/** Choosing the account that something goes into, on an installation that may have none yet. */
import { call } from "../core/calls.js";
import { may } from "../core/session.js";
import { optionsOf } from "../widgets/fields.js";

/** @param {{ account_id: number, name: string }[]} accounts */
export function accountOptions(accounts) {
  if (!accounts.length && !may("admin")) throw new Error("You belong to no account yet. Ask your host for an invite.");
  return [...optionsOf(accounts, "account_id"), ...may("admin") ? [["", "A new one"]] : []];
}

/**
 * Do something in the chosen account, or in a new one of this name, which is taken back if the deed is refused.
 * @template Result
 * @param {string} chosen
 * @param {string} name
 * @param {(accountId: number) => Promise<Result>} deed
 */
export async function inAccount(chosen, name, deed) {
  if (chosen) return deed(Number(chosen));
  const { account_id } = await call("POST /accounts", { body: { name } });
  try {
    return await deed(account_id);
  } catch (error) {
    await call("DELETE /accounts/{account_id}", { path: { account_id } }).catch(() => {});
    throw error;
  }
}
