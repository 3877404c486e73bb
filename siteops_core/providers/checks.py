from siteops_core.base.checks import Unwell, check
from siteops_core.base.installation import Installation
from siteops_core.providers.registry import Registry


@check("providers")
def check_plugins(installation: Installation) -> str:
    registry = installation.part(Registry)
    if registry.failures:
        failures = "; ".join(f"{name} was skipped: {reason}" for name, reason in registry.failures.items())
        raise Unwell(f"{failures}. Upgrade or uninstall it with pip.")
    return ", ".join(sorted(registry.installed))
