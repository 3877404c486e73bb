import { api } from "../../core/api.js";
import { href } from "../../core/router.js";
import { watchJob } from "../../widgets/job_console.js";
import { environmentLabel, sitePath } from "./paths.js";

/** One environment of a site, as every tab gets it: its records, and the ways in which the API names it. */
export function placeOf(site, environment) {
  const label = environmentLabel({ name: site.name, environment: environment.environment });
  const name = environment.environment.toLowerCase();
  const command = (command, fields) =>
    api.post("/sites/cli", {
      command,
      post_id: site.site_id,
      environment: environment.environment,
      async: true,
      ...fields,
    });
  return {
    site,
    environment,
    label,
    sitePath: `/sites/${site.site_id}`,
    path: `/sites/${site.site_id}/${name}`,
    /** Lists of what is stored about an environment are under `/site`. */
    storedPath: `/site/${site.site_id}/${name}`,
    scope: { site_id: site.site_id, environment: name },
    href: (tab, query) => href(sitePath(site.site_id, name, tab), query),
    command,
    /** A function that shows a job, to follow the promise of its token. */
    watch: (title) => (job) => watchJob(title, label, job),
  };
}
