"""Finds settings that nothing reads. A misspelt one would leave its default in force."""

import os

from siteops_core.base.errors import SetupError
from siteops_core.base.installation import Installation
from siteops_core.base.known_fields import hint
from siteops_core.base.settings import PREFIX, SettingsGroup, read_settings_file, settings_file
from siteops_core.providers.registry import Registry

OF_THE_COMMAND = {"config", "url", "username", "password"}


def refuse_unknown_keys(installation: Installation) -> None:
    given = read_settings_file()
    for name, value in given.items():
        if isinstance(value, dict) and name not in _known(installation, {name}):
            first = next(iter(value), "each key")
            raise SetupError(
                f"{settings_file()}: [{name}] is not read. Remove that line, so that {first} is at the top."
            )
    known = _known(installation, set(given))
    # The keys of a plugin that failed to load cannot be known, and such a plugin does not stop the start.
    unknown = [name for name in given if name not in known and not _may_be_a_failed_plugins(installation, name)]
    if unknown:
        raise SetupError(
            " ".join(f"{settings_file()}: {name} is not a setting. {hint(name, known)}" for name in unknown)
        )


def unknown_variables(installation: Installation) -> list[str]:
    """A sentence for each. They are not refused, since other programs set variables too."""
    given = {name.removeprefix(PREFIX).lower() for name in os.environ if name.startswith(PREFIX)}
    known = _known(installation, given - OF_THE_COMMAND) | OF_THE_COMMAND
    return [
        f"{PREFIX}{name.upper()} is not a setting, and has no effect. {hint(name, known, _as_variable)}"
        for name in sorted(given - known)
    ]


def _as_variable(name: str) -> str:
    return PREFIX + name.upper()


def _may_be_a_failed_plugins(installation: Installation, name: str) -> bool:
    return name.startswith("provider_") and bool(installation.part(Registry).failures)


def _known(installation: Installation, given: set[str]) -> set[str]:
    """Loading the drivers is slow, so it is done only for a name that is none of our own."""
    names = {name for group in SettingsGroup.__subclasses__() for name in group.model_fields}
    for slug, each in installation.part(Registry).installed.items() if given - names else ():
        fields = ("base_url", *each.driver.Credentials.model_fields, *each.driver.Options.model_fields)
        names |= {f"provider_{slug}_{name}" for name in fields} | {f"{kind}_provider" for kind in each.driver.kinds()}
    return names
