"""The tools that change sites. Each only makes a plan, with its targets fixed, and `apply_plan` carries that out."""

import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from siteops_core.cli.agents.choosing import Sites, target_of, targets_of
from siteops_core.cli.agents.questions import Answer, Questions, rollout_of
from siteops_core.cli.agents.replies import Own, each_only
from siteops_core.cli.client.api import Api, Fields, Refused
from siteops_core.cli.client.backups import backups_of, chosen_backup
from siteops_core.cli.client.updates import releases_of

PLAN_SECONDS = 1800
WAIT_SECONDS = 20
_USER_PLANS = {
    "add": "Give this person an account.",
    "remove": "Back up each site that has this user, give their content to another user, and delete their account.",
    "set-role": "Replace this user's role.",
    "reset-password": "Replace this user's password with a random one, and sign them out.",
    "end-sessions": "Sign this user out.",
}


@dataclass(frozen=True)
class Changes:
    api: Api
    _plans: dict[str, tuple[float, Callable[[], Answer]]] = field(default_factory=dict)

    def plan_update(self, slugs: list[str] | None = None, sites: Sites | None = None) -> Answer:
        """Plan to install the pending updates, or those of some slugs. They go out in waves, and stop at a failure."""
        asked = {"updates": releases_of(self.api, slugs or ()), "select": sites.selector(self.api) if sites else None}
        rollouts = self.api.post("/updates/apply", asked)["rollouts"]

        def start() -> Answer:
            started = [self.api.post(f"/rollouts/{each['rollout_id']}/start") for each in rollouts]
            return {"rollouts": list(map(rollout_of, started)), "next": Own("Follow each with show_rollout.")}

        return self._plan("Roll these updates out.", {"rollouts": list(map(rollout_of, rollouts))}, start)

    def plan_backup(self, sites: Sites) -> Answer:
        """Plan to back sites up now."""
        return self._plan_job("Back these up.", "/sites/bulk-tools", {"tool": "backup"}, sites)

    def plan_sync(self, sites: Sites) -> Answer:
        """Plan to read anew what sites run."""
        return self._plan_job("Read what these run.", "/sites/bulk-tools", {"tool": "sync-data"}, sites)

    def plan_plugin_or_theme(
        self,
        action: Literal["install", "activate", "deactivate", "delete"],
        slug: str,
        sites: Sites,
        type: Literal["plugin", "theme"] = "plugin",
        version: str | None = None,
        activate: bool = False,
    ) -> Answer:
        """Plan to install from the WordPress directory, switch on or off, or delete. Deleting keeps a plugin's data.

        `version` and `activate` are for installing.
        """
        body = {"type": type, "slug": slug, "version": version, "activate": activate or None}
        said = f"{action.capitalize()} this {type}, on one site first. A site that it breaks is put back."
        return self._plan_job(said, f"/components/{action}", body, sites)

    def plan_wordpress_user(
        self,
        action: Literal["add", "remove", "set-role", "reset-password", "end-sessions"],
        user: str,
        sites: Sites,
        role: str | None = None,
        reassign_to: str | None = None,
        send_email: bool = False,
    ) -> Answer:
        """Plan to change someone's WordPress accounts. Give their email as `user`, since logins differ between sites.

        For someone who has left, set the sites' `environment` to All. `role` is for add and set-role, and `reassign_to`
        names who gets a removed user's posts. New passwords are random, and `send_email` mails a link to choose one.
        """
        body = {"user": user, "role": role, "reassign_to": reassign_to, "send_email": send_email or None}
        return self._plan_job(_USER_PLANS[action], f"/wordpress-users/{action}", body, sites)

    def plan_shell_code(self, code: str, sites: Sites) -> Answer:
        """Plan to run shell code in each site's folder. Nothing checks or undoes it, so prefer another tool."""
        return self._plan_job("Run this code, with no undo point.", "/run/code", {"code": code}, sites)

    def plan_restore(
        self,
        site: str,
        backup_id: str | None = None,
        scope: Literal["everything", "database", "files"] = "everything",
        environment: str = "Production",
    ) -> Answer:
        """Plan to restore a backup, by default the newest regular one. What was written since then is replaced."""
        self._require_a_writer()
        target = target_of(self.api, site, environment)
        backup = chosen_backup(backups_of(self.api, target["site_id"], target["environment"]), backup_id)
        path = f"/sites/{target['site_id']}/{target['environment']}/backups/{backup['id']}/restore"
        facts = {"backup_id": backup["short_id"], "taken_at": backup["time"], **_listed([target])}
        said = f"Replace {scope} with this backup. Newer orders and posts will then be only in an undo point."
        return self._plan(said, facts, lambda: self._run(path, {"scope": scope}))

    def plan_remedy(self, incident_id: int, remedy: str | None = None) -> Answer:
        """Plan a remedy that `explain_outage` offered, by default the first. One that does not help is taken back."""
        incident = self.api.get(path := f"/incidents/{incident_id}")
        if not (offered := [each for each in incident["remedies"] if remedy in (None, each["name"])]):
            raise Refused("This incident has no such remedy.")
        facts = {"remedy": offered[0]["summary"], **_listed(incident["environments"])}
        return self._plan("Try this remedy.", facts, lambda: self._run(f"{path}/mend", {"remedy": offered[0]["name"]}))

    def apply_plan(self, plan_id: str) -> Answer:
        """Carry a plan out, once the person you work for has seen it and agreed. A plan works once, for 30 minutes."""
        made_at, carry_out = self._plans.pop(plan_id, (0.0, None))
        if carry_out is None or time.monotonic() - made_at > PLAN_SECONDS:
            raise Refused("There is no such plan, or it has been used or has expired. Make a new one.")
        return carry_out()

    def _plan_job(self, said: str, path: str, body: Fields, sites: Sites) -> Answer:
        targets = targets_of(self.api, sites)
        fixed = {**body, "environments": [each["environment_id"] for each in targets]}
        self.api.post(path, fixed | {"dry_run": True})
        return self._plan(said, {**body, **_listed(targets)}, lambda: self._run(path, fixed))

    def _plan(self, said: str, facts: Fields, carry_out: Callable[[], Answer]) -> Answer:
        self._require_a_writer()
        self._plans[plan_id := secrets.token_hex(8)] = time.monotonic(), carry_out
        then = "Nothing has been changed. Show this plan, and call apply_plan if it is agreed."
        return {"plan_id": Own(plan_id), "will": Own(said), **facts, "next": Own(then)}

    def _require_a_writer(self) -> None:
        if self.api.get("/me")["read_only"]:
            raise Refused("This application password is read-only.")

    def _run(self, path: str, body: Fields) -> Answer:
        job, deadline = self.api.post(path, {**body, "async": True})["token"], time.monotonic() + WAIT_SECONDS
        while (state := Questions(self.api).show_job(job))["state"] == "running":
            if time.monotonic() > deadline:
                return state | {"next": Own("It goes on. Follow it with show_job.")}
            time.sleep(0.5)
        return state


def _listed(targets: Sequence[Fields]) -> dict[str, Any]:
    return {"count": len(targets), "targets": each_only(targets, "site_id name environment")}
