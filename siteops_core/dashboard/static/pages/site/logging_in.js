import { api } from "../../core/api.js";

/** Open wp-admin in a new tab, as the site's administrator or as the WordPress user with this id. */
export async function logIn(place, userId) {
  // Browsers allow a new tab only during the click, which is before there is a link.
  const tab = open("", "_blank");
  if (!tab) throw new Error("The browser blocked the new tab. Allow pop-ups for this page.");
  tab.opener = null;
  try {
    const { url } = await api.get(`${place.path}/magiclogin${userId ? `/${encodeURIComponent(userId)}` : ""}`);
    if (!/^https?:\/\//i.test(url)) throw new Error("The site's address is not a web address.");
    tab.location = url;
  } catch (error) {
    tab.close();
    throw error;
  }
}
