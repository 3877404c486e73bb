import { ApiError } from "../../core/api.js";
import { toast } from "../../widgets/toasts.js";

/** The service's words for a provider that is not set up name settings and drivers, which are no use on a screen. */
export function plainly(error) {
  if (error.code !== "provider_not_configured") throw error;
  throw noProvider(/\bdns|powerdns|cloudflare/i.test(error.reply.message) ? "DNS" : "mail");
}

/** Without a provider, the sending routes answer 200 with `errors`. */
export async function mailReply(asking) {
  const reply = await asking.catch(plainly);
  if (reply.errors) throw noProvider("mail");
  return reply;
}

export function showWarnings({ warnings }) {
  for (const warning of warnings) toast(warning, "bad");
}

function noProvider(kind) {
  return new ApiError(`No ${kind} provider is connected yet. An administrator has to set one up first.`);
}
