import { api, useNonce } from "./api.js";

export const BRAND = document.documentElement.dataset.brand;
export const session = { me: null };

export async function resumeSession() {
  if (!("hasSession" in document.documentElement.dataset)) return false;
  useNonce((await api.get("/login/nonce")).nonce);
  await refreshMe();
  return true;
}

export async function refreshMe() {
  session.me = await api.get("/me");
}

/** Whether the user holds a right in at least one account. `all_sites` is for administrators, and staff who have all. */
export function may(right) {
  if (right === "all_sites") return may("staff") && !session.me.sites;
  return !right || session.me.rights.includes(right);
}

export async function signOut() {
  await api.post("/login", { command: "signOut" });
  location.replace("./");
}
