"""Settings, components and WordPress users of many sites."""

from base64 import b64encode

from siteops_core.base.caller import Right
from tests.access import Sample, record
from tests.updates.update_server import plugin_text, zipped

_TARGETS = {"environments": ["{environment_id}"]}
_JOB = _TARGETS | {"async": True}
_PLUGIN, _USER = _JOB | {"slug": "common"}, _JOB | {"user": "jo@example.test"}
_ZIP = b64encode(zipped({"common/common.php": plugin_text("common", "2.0")})).decode()


@record("jump_host_id", Right.ADMIN)
def jump_host(tenant):
    login = {"address": "jump.example.test", "username": tenant.mark(Right.ADMIN)}
    return tenant.siteops.admin.post("/jump-hosts", login)["jump_host_id"]


SAMPLES = {
    "POST /components/install": Sample(_PLUGIN | {"zip": _ZIP}),
    **{f"POST /components/{verb}": Sample(_PLUGIN) for verb in ("activate", "deactivate", "delete")},
    **{
        f"POST /wordpress-users/{deed}": Sample(_USER)
        for deed in ("lookup", "remove", "reset-password", "end-sessions")
    },
    **{f"POST /wordpress-users/{deed}": Sample(_USER | {"role": "editor"}) for deed in ("add", "set-role")},
    "POST /selection/settings": [
        Sample(_TARGETS | {"updates": {"updates_core": "minor"}}),
        Sample(_TARGETS | {"monitor_enabled": True}, needs=Right.OWN_SITES),
    ],
}
