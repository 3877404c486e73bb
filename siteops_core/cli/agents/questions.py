"""The tools that only look. A docstring is what the agent reads."""

from collections import Counter
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from siteops_core.cli.agents.choosing import Sites, target_of, targets_of
from siteops_core.cli.agents.replies import Own, each_only, only
from siteops_core.cli.client.api import Api, Fields
from siteops_core.cli.client.backups import backups_of
from siteops_core.cli.client.selecting import site_ids
from siteops_core.cli.client.updates import pending_for

Answer = dict[str, Any]
Skip = Annotated[int, Field(ge=0, description="How many to leave out at the start, to see those that were omitted.")]
ALERT = "alert_id kind severity state title name site_id environment detail raised_at incident_id rollout_id"


def rollout_of(rollout: Fields) -> Answer:
    targets = [
        only(each, "name environment wave reason") | {"state": each["status"]}
        for each in sorted(rollout["targets"], key=lambda each: not each["reason"])
    ]
    facts = only(rollout, "rollout_id type slug version summary wave") | {"state": rollout["status"]}
    return facts | {"counts": Counter(each["state"] for each in targets), "targets": targets}


@dataclass(frozen=True)
class Questions:
    api: Api

    def fleet_overview(self) -> Answer:
        """Start here: how many sites there are, how many are up and backed up, and what needs a person."""
        found = self.api.get("/attention")
        totals = only(found, "sites monitored up backed_up")
        kinds = Counter(each["kind"] for each in found["concerns"])
        return totals | {"alerts_by_kind": kinds, "most_urgent": each_only(found["concerns"][:10], ALERT)}

    def find_sites(self, sites: Sites | None = None, skip: Skip = 0) -> Answer:
        """Which sites have a label, a plugin, a theme, or a version of WordPress or PHP. By default, all."""
        found = self.api.get("/sites", sites.selector(self.api) if sites else None)
        return {"total": len(found), "sites": each_only(found[skip:], "site_id site name home_url core")}

    def show_site(self, site: str, environment: str = "Production") -> Answer:
        """What a site runs, and when it was last read and backed up. `site` is its slug, name or id."""
        target = target_of(self.api, site, environment)
        environments = self.api.get(f"/sites/{target['site_id']}/environments")
        [found] = (each for each in environments if each["environment_id"] == target["environment_id"])
        facts = only(
            found, "site_id environment home_url core storage synced_at sync_error last_backup_at backup_error"
        )
        return facts | {kind: each_only(found[kind], "name version status") for kind in ("plugins", "themes")}

    def find_wordpress_users(
        self, search: str | None = None, role: str | None = None, sites: Sites | None = None, skip: Skip = 0
    ) -> Answer:
        """Where someone has a WordPress account, by part of a login, name or email, or who has a role.

        It covers staging too, as of the last sync, and leaves out subscribers and customers.
        """
        select = sites.selector(self.api) if sites else {}
        found = self.api.get("/wordpress-users", {"search": search, "role": role, **select})
        shown = each_only(found[skip:], "site_id name environment user_login display_name user_email roles")
        return {"total": len(found), "accounts": shown}

    def list_alerts(self, site: str | None = None, kind: str | None = None, skip: Skip = 0) -> Answer:
        """What is wrong now, the most urgent first: outages, failed backups, malware, expiring certificates."""
        found = self.api.get("/alerts", {"site_id": site and site_ids(self.api, [site])[0], "kind": kind})
        return {"total": len(found), "alerts": each_only(found[skip:], f"{ALERT} evidence")}

    def explain_outage(self, site: str | None = None) -> Answer:
        """Why a site is or was down, what changed just before, and the remedies. Without a site, all open outages."""
        found = self.api.get("/incidents")
        if site:
            [wanted] = site_ids(self.api, [site])
            found = [each for each in found if any(one["site_id"] == wanted for one in each["environments"])][:3]
        return {
            "incidents": [
                only(each, "incident_id started_at ended_at")
                | {
                    "cause": only(each["cause"], "kind sentence type slug"),
                    "environments": each_only(each["environments"], "site_id name environment problem"),
                    "changes_before": each_only(each["changes"], "kind summary at by"),
                    "remedies": each_only(each["remedies"], "name summary"),
                }
                for each in found
                if site or not each["ended_at"]
            ]
        }

    def vulnerable_sites(self, skip: Skip = 0) -> Answer:
        """Which sites run a plugin, theme or WordPress with a known critical or high flaw, the worst first."""
        found = self.api.get("/security-threats")
        threats = [
            only(each, "type slug version severity affected_count")
            | {
                "flaws": each_only(each["findings"], "title cve recommendation"),
                "sites": each_only(each["affected_sites"], "site_id name environment"),
            }
            for each in found["threats"][skip:]
        ]
        feed = found["advisories"]["status"]
        warning = feed != "current" and Own(f"The feed of advisories is {feed}, so no site is known to be safe.")
        undecided = each_only(found["undecided"], "type slug version reason affected_count")
        return {"warning": warning or None, "total": found["total_threats"], "threats": threats, "undecided": undecided}

    def pending_updates(self, sites: Sites | None = None, skip: Skip = 0) -> Answer:
        """Which updates are offered, which of them fix a flaw, and what keeps each from going out."""
        ids = {each["environment_id"] for each in targets_of(self.api, sites)} if sites else None
        found = pending_for(self.api, ids)
        updates = [
            only(each, "type slug version state needs_you rollout_id")
            | {"environments": len(each["environments"]), "fixes": [fix["title"] for fix in each["fixes"]]}
            for each in found[skip:]
        ]
        return {"total": len(found), "updates": updates}

    def list_backups(self, site: str, environment: str = "Production", skip: Skip = 0) -> Answer:
        """A site's backups, newest first. One of the kind `undo` holds the site as it was just before a change."""
        target = target_of(self.api, site, environment)
        found = backups_of(self.api, target["site_id"], target["environment"])[skip:]
        return {"backups": [{"backup_id": e["short_id"], "taken_at": e["time"], "kind": e["tags"]} for e in found]}

    def uptime(self, site: str, environment: str = "Production", days: int = 30) -> Answer:
        """Whether a site is up, and its outages, response time and certificate."""
        target = target_of(self.api, site, environment)
        found = self.api.get(f"/sites/{target['site_id']}/{target['environment']}/uptime", {"days": days})
        facts = only(found, "state problem checked_at uptime_percent average_response_ms certificate_expires_at")
        return facts | {"outages": each_only(found["outages"], "started_at ended_at problem")}

    def recent_activity(self, site: str | None = None, page: int = 1) -> Answer:
        """Who did what in SiteOps, newest first."""
        about = {"entity_type": "site", "entity_id": site_ids(self.api, [site])[0]} if site else {}
        found = self.api.get("/activity-logs", about | {"page": page, "per_page": 25})
        entries = [only(each, "user_name description") | {"done_at": each["created_at_raw"]} for each in found["items"]]
        return {"pages": found["pages"], "entries": entries}

    def read_log(self, site: str, environment: str = "Production", file: str | None = None) -> Answer:
        """The last lines of a log on a site's server, newest first. Without `file`, the logs that there are."""
        target = target_of(self.api, site, environment)
        path = f"/sites/{target['site_id']}/{target['environment']}/logs"
        if file is None:
            return {"logs": each_only(self.api.get(path)["files"], "path size modified_at")}
        return only(self.api.post(f"{path}/fetch", {"file": file, "limit": 100}), "content")

    def show_rollout(self, rollout_id: int) -> Answer:
        """How far an update has come, and why it failed on a site."""
        return rollout_of(self.api.get(f"/rollouts/{rollout_id}"))

    def show_job(self, job: Annotated[str, Field(pattern="^[A-Za-z0-9]+$")]) -> Answer:
        """How far a job from `apply_plan` has come, with each site's output. Failures come first."""
        tasks = self.api.get(path := f"/my-jobs/{job}/tasks")
        done = sorted((each for each in tasks if each["state"] == "done"), key=lambda each: each["ok"])
        shown = self.api.get(path, {"task_ids": [each["task_id"] for each in done[:20]]}) if done else []
        failed, left = sum(not each["ok"] for each in done), len(tasks) - len(done)
        return {
            "job": job,
            "state": "running" if left else "failed" if failed else "succeeded",
            "counts": {"succeeded": len(done) - failed, "failed": failed, "not_done": left},
            "results": each_only(sorted(shown, key=lambda each: each["ok"]), "name ok error output"),
        }
