export function sitePath(siteId, environment, tab) {
  const place = environment && `/${environment.toLowerCase()}`;
  return `/sites/${siteId}${place || ""}${tab ? `/${tab}` : ""}`;
}

/** "example.com", or "example.com (Staging)". */
export function environmentLabel({ name, environment }) {
  return environment && environment !== "Production" ? `${name} (${environment})` : name;
}
