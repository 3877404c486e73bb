"""Settings, components and WordPress users of many sites."""

from siteops_core.base.caller import Right
from tests.access import Sample

_TARGETS = {"environments": ["{environment_id}"]}
SAMPLES = {
    "POST /selection/settings": [
        Sample(_TARGETS | {"updates": {"updates_core": "minor"}}),
        Sample(_TARGETS | {"monitor_enabled": True}, needs=Right.OWN_SITES),
    ],
}
