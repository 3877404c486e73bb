"""Read the `key:value` text that other collectors print."""

import json
import re
from contextlib import suppress
from typing import Annotated, Any

from pydantic import OnErrorOmit, TypeAdapter, ValidationError

from siteops_core.base.text import storable
from siteops_core.wordpress.inventory.readings import (
    MOST_PATHS,
    Columns,
    Count,
    Details,
    FilePath,
    Maybe,
    Name,
    Reading,
    Text,
    at_most,
    sync_data,
)
from siteops_core.wordpress.inventory.verification import Status

_MAPS = frozenset({"mu_plugin_files", "core_file_hashes", "loose_file_hashes"})
_JSON_KEYS = _MAPS | {
    *("plugins", "themes", "users", "mu_plugins", "security_log", "error_logs", "capture_plugin_pages"),
    *("core_checksum_details", "plugin_checksum_details", "session_signal"),
}
_KEYS = {*_JSON_KEYS, *Columns.model_fields, *Details.model_fields, "core_verify_checksums", "component_hashes"}
_LOGIN_KEYS = ("database_name", "database_username", "database_password")
_PHP_MESSAGE = re.compile(r"(Notice|Warning|Deprecated|Error|error)(</b>)?: ")
_RECORDS = TypeAdapter[list[dict[str, Any]]](list[OnErrorOmit[dict[str, Any]]])

_Paths = Annotated[list[OnErrorOmit[FilePath]], at_most(MOST_PATHS)]


class InvalidCollectorOutput(ValueError):
    """The text is not a whole report, so none of it may be stored."""


class _CoreCheck(Reading):
    status: Status
    modified: _Paths = []
    extra: _Paths = []
    missing: _Paths = []


class _ModifiedFile(Reading):
    slug: Name
    file: FilePath
    message: Text = ""


class _PluginCheck(Reading):
    status: Status
    modified: Annotated[list[OnErrorOmit[_ModifiedFile]], at_most(MOST_PATHS)] = []
    skipped_count: Count = 0


class _Checks(Reading):
    core_checksum_details: Maybe[_CoreCheck] = None
    plugin_checksum_details: Maybe[_PluginCheck] = None


def parse(text: str) -> dict[str, Any]:
    """The `data` of a sync-data post, less `environment_id`. A value that is empty or holds noise is left out."""
    # Not splitlines(): it also splits at characters that JSON strings may hold.
    lines = [line.rstrip("\r") for line in storable(text).removeprefix("\ufeff").split("\n")]
    printed = _pairs(lines)
    if "plugins" not in printed and "WordPress not found" in map(str.strip, lines):
        return {"token": "basic"}
    values: dict[str, Any] = {key: _decode(key, value) for key, value in printed.items() if value}
    if printed.get("subsite_count") == "":
        values["subsite_count"] = 0
    plugins, themes = _records(values, "plugins"), _records(values, "themes")
    with suppress(InvalidCollectorOutput):
        listed = [plugin.get("name") for plugin in plugins if plugin.get("status") == "must-use"]
        extra = [plugin for plugin in _records(values, "mu_plugins") if plugin.get("name") not in listed]
        plugins += [plugin | {"status": "must-use"} for plugin in extra]
    _merge_hashes(plugins, themes, printed.get("component_hashes", ""))
    data = sync_data(values | {"plugins": plugins, "themes": themes})
    if not isinstance(values.get("mu_plugins"), list) and not data["details"]["mu_plugins"]:
        del data["details"]["mu_plugins"]
    data["details"] |= _Checks.model_validate(values).model_dump(mode="json", exclude_none=True)
    if values.get("core_verify_checksums") in ("0", "1"):
        data["core_verify_checksums"] = int(values["core_verify_checksums"])
    return data


def _pairs(lines: list[str]) -> dict[str, str]:
    printed: dict[str, str] = {}
    noisy: set[str] = set()
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        key, colon, value = line.partition(":")
        if colon and key in _KEYS:
            printed[key] = value if key == "database_password" else value.strip()
            # Noise that ends in a newline takes the value's place, and pushes the value onto the next line.
            displaced = following.strip() and following.partition(":")[0] not in _KEYS
            if key in _LOGIN_KEYS and (displaced or _PHP_MESSAGE.search(value)):
                noisy.add(key)
    # Other values have a form that shows up noise. A password may be anything, so it goes by its neighbours too.
    if noisy or any(re.search(r"[\s:<]", printed.get(key, "")) for key in _LOGIN_KEYS[:2]):
        return {key: value for key, value in printed.items() if key not in _LOGIN_KEYS}
    return printed


def _decode(key: str, value: str) -> Any:
    if key not in _JSON_KEYS:
        return value
    with suppress(ValueError, RecursionError):
        decoded = storable(json.loads(value))
        # PHP prints an empty map as [].
        return {} if key in _MAPS and decoded == [] else decoded
    return None


def _records(values: dict[str, Any], key: str) -> list[dict[str, Any]]:
    try:
        return _RECORDS.validate_python(values.get(key))
    except ValidationError:
        message = f"Response not valid: the {key} line is missing or is not a JSON list. Nothing was stored."
        raise InvalidCollectorOutput(message) from None


def _merge_hashes(plugins: list[dict[str, Any]], themes: list[dict[str, Any]], printed: str) -> None:
    # A slug that a plugin and a theme share is printed twice, the plugin's first.
    try:
        pairs = json.loads(printed, object_pairs_hook=tuple)
    except (ValueError, RecursionError):
        return
    if not isinstance(pairs, tuple):
        return
    for components, hashes in ((plugins, dict(reversed(pairs))), (themes, dict(pairs))):
        for component in components:
            prefix = "mu:" if component.get("status") == "must-use" else ""
            component["hash"] = hashes.get(f"{prefix}{component.get('name')}", component.get("hash"))
