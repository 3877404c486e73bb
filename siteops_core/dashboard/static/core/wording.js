// @ts-check
/** The service words its refusals for programs too. These are the same things as a screen says them. */
/** @import * as Api from "api-types" */

/** @type {Map<string, string>} */
const vendors = new Map();

/** @type {[RegExp, string][]} */
const REWORDINGS = [
  [/send force: true/g, "start it again and tick the box that begins with “Even”"],
  [/or force the restore/g, "or start it again and tick the box that begins with “Even”"],
  [/send update_urls: true/g, "start it again and tick “Give it this site's address”"],
  [/send a scope or tables/g, "copy only the files or some tables"],
  [/, with DELETE \/update-holds\/\{id\}/g, ", under Updates, Holds"],
  [/, or send async: true and poll/g, ""],
  [/follow it at \/my-jobs\/\w+/g, "follow it under Jobs"],
  [/ Set provider_site_id with PUT \/sites\/update\./g, " Import it under Providers to link it."],
  [
    /No (\w+) provider is set up\. Set .*/g,
    "No $1 provider is connected yet. An administrator adds one under Providers.",
  ],
  [
    /Several (\w+) providers are set up\. Set (\w+) .*/g,
    "Several $1 providers are connected. Keep one under Providers, or choose one with the setting $2.",
  ],
  [/^Set (SITEOPS_EMAIL_CHECK_ADDRESS) to/g, "Test messages have nowhere to go yet. On the server, set $1 to"],
  [/has no credentials\. Set SITEOPS_.*/g, "is not connected yet. An administrator adds it under Providers."],
  [/the slug (\S+) is taken by site \d+/g, "another site has the short name $1"],
  [/which is inactive and can be reactivated/g, "and is among the deleted sites"],
];

/**
 * A driver's description begins with whom it speaks to.
 * @param {Api.ProviderType} type
 */
export function vendorName({ description, slug }) {
  return description.split(/[.,:](\s|$)/)[0] || slug;
}

/** @param {Api.ProviderType[]} types */
export function learnVendors(types) {
  for (const type of types) vendors.set(type.slug, type.slug === "ssh" ? "Any server with SSH" : vendorName(type));
}

/** @param {string} slug */
export function vendorOf(slug) {
  return vendors.get(slug) ?? slug;
}

/**
 * Slugs that are also words, such as `analytics`, count only where they head the message.
 * @param {string} message
 */
export function inPlainWords(message) {
  const named = message.replace(/^\w+(?=: | has no credentials)|(?<![\w/.-])[a-z]+_[a-z]+(?![\w/-]|\.\w)/g, vendorOf);
  return REWORDINGS.reduce((text, [pattern, plain]) => text.replace(pattern, plain), named);
}

/**
 * A field's fault as a sentence, as in "Port must be a number."
 * @param {string} label
 * @param {string} reason
 */
export function faultSentence(label, reason) {
  const text = inPlainWords(reason).replace(/^Field required/, "is required")
    .replace(/^(Input|String|Value|List) should/, "should");
  const whole = label && /^(must|should|is|cannot|needs|has) /.test(text) ? `${label} ${text}` : text;
  return whole.replace(/^./, (first) => first.toUpperCase()).replace(/(?<![.?!])$/, ".");
}
