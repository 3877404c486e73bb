"""Quicksaves, updates, holds and rollouts."""

import hashlib

from siteops_core.backups.quicksaves.models import Quicksave
from siteops_core.base.caller import Right
from siteops_core.base.clock import now
from siteops_core.updates.models import Offer, UpdateLog
from tests.access import OWNER_ONLY, Sample, record


@record("quicksave_hash", Right.SITES)
def quicksave_with_log(tenant):
    mark = tenant.mark(Right.SITES)
    commit = hashlib.sha1(mark.encode()).hexdigest()
    plugin = {"name": "common", "title": mark, "status": "active", "version": "1.0", "path": "plugins/common"}
    both = {"environment_id": tenant["environment_id"], "core": mark, "core_previous": "", "status": mark}
    both |= {"plugin_count": 1, "theme_count": 0}
    with tenant.siteops.installation.writing() as ctx:
        ctx.db.add(Quicksave(**both, hash=commit, folders={}, plugins=[plugin], themes=[]))
        ctx.db.add(
            UpdateLog(**both, task_id=-tenant.account_id, hash_before=commit, hash_after=commit, finished_at=now())
        )
    return commit


@record("hold_id", Right.SITES)
def hold(tenant):
    held = {"type": "plugin", "slug": tenant.mark(Right.SITES), "version": "2.0"}
    return tenant.owner.post("/update-holds", held)["holds"][0]["hold_id"]


@record("update_policy_id", Right.STAFF)
def policy_and_offer(tenant):
    offer = {"type": "plugin", "slug": "common", "version": "7", "installed": "1.0", "obstacle": "", "seen_at": now()}
    with tenant.siteops.installation.writing() as ctx:
        ctx.db.add(Offer(**offer, environment_id=tenant["environment_id"], title=tenant.mark(Right.SITES)))
    return tenant.siteops.admin.post("/update-policies", {"label": tenant.mark(Right.STAFF)})["update_policy_id"]


@record("rollout_id", OWNER_ONLY)
def planned_rollout(tenant):
    release = {"type": "plugin", "slug": tenant.mark(Right.SITES), "version": "3.0"}
    return tenant.owner.post("/rollouts", release | {"environments": [tenant["environment_id"]]})["rollout_id"]


_SITE, _HASH = {"site_id": "{site_id}"}, {"hash": "{quicksave_hash}"}
SAMPLES = {
    "GET /quicksaves": Sample(query=_SITE),
    "GET /quicksaves/search": Sample(query=_SITE | {"search": "plugin:name:common"}),
    "GET /quicksaves/{hash}": Sample(query=_SITE, path=_HASH),
    "GET /quicksaves/{hash}/changed": Sample(query=_SITE, path=_HASH),
    "GET /quicksaves/{hash}/filediff": Sample(query=_SITE | {"file": "plugins/common/common.php"}, path=_HASH),
    "POST /quicksaves/{hash}/rollback": Sample(_SITE | {"type": "all"}, path=_HASH),
    "POST /quicksaves/{hash}/sandbox-token": Sample(_SITE, path=_HASH),
    "GET /quicksaves/{hash}/blueprint": Sample(path=_HASH, answers=403),
    "GET /quicksaves/{hash}/artifact": Sample(path=_HASH, answers=403),
    "GET /update-logs": Sample(query=_SITE),
    "GET /update-logs/{hash_before}_{hash_after}": Sample(
        query=_SITE, path={"hash_before": "{quicksave_hash}", "hash_after": "{quicksave_hash}"}
    ),
    "PUT /sites/{site_id}/settings": Sample({"value": {"updates_enabled": False}}),
    "POST /rollouts": Sample(
        {"type": "plugin", "slug": "common", "version": "2", "environments": ["{environment_id}"]}
    ),
    **{f"POST /rollouts/{{rollout_id}}/{step}": Sample(answers=409) for step in ("pause", "resume", "revert", "skip")},
    "POST /updates/apply": Sample(
        {"updates": [{"type": "plugin", "slug": "common", "version": "7"}], "environments": ["{environment_id}"]}
    ),
    "POST /update-policies": Sample({"wait_days": 1}),
    "POST /update-holds": Sample({"type": "core", "version": "9.0"}, needs=Right.SITES),
}
