"""Operator settings, read from `SITEOPS_*` variables and then from a TOML file."""

import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, SecretStr, field_validator
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
)

from siteops_core.base.errors import SetupError
from siteops_core.base.patterns import split_at

PREFIX = "SITEOPS_"


def _web_address(value: str) -> str:
    if value and not re.fullmatch(r"https?://[^\s/?#]+[^\s?#]*", value):
        raise ValueError("must be an address that starts with http:// or https://")
    return value.rstrip("/")


CommaList = Annotated[list[str], NoDecode, split_at(",")]
WebAddress = Annotated[str, AfterValidator(_web_address)]


def settings_file() -> Path:
    return Path(os.environ.get(f"{PREFIX}CONFIG") or "siteops.toml")


def read_settings_file() -> dict[str, Any]:
    """Only the usual file may be missing."""
    path = settings_file()
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        if isinstance(error, FileNotFoundError) and not os.environ.get(f"{PREFIX}CONFIG"):
            return {}
        raise SetupError(f"The settings file {path} cannot be read: {error.strerror}. Check {PREFIX}CONFIG.") from None
    except UnicodeDecodeError:
        raise SetupError(f"{path} is not UTF-8. Save it as that.") from None
    except tomllib.TOMLDecodeError as error:
        raise SetupError(f"{path} is not valid TOML: {error}.") from None


class SettingsGroup(BaseSettings):
    """Subclass this for a feature's own settings, and read them with `installation.configured(TheClass)`."""

    model_config = SettingsConfigDict(env_prefix=PREFIX, extra="ignore", env_ignore_empty=True, frozen=True)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, InitSettingsSource(settings_cls, read_settings_file())


class Settings(SettingsGroup):
    """General"""

    data_dir: Path = Path("~/.local/share/siteops")
    """Where the SQLite database, the secret key and all stored files live."""
    database_url: SecretStr = SecretStr("")
    """`postgresql://user:password@host/name` or `sqlite:////path`. By default `siteops.db` in the data folder."""
    secret_key: SecretStr = SecretStr("")
    """The key for stored secrets, by default from `secret.key`. In a comma list, the first encrypts and all decrypt."""
    public_url: WebAddress = ""
    """Where clients reach the service, without the API root. By default the address that `serve` listens on."""
    internal_url: WebAddress = ""
    """Where workers reach the service. By default the address that `serve` listens on."""
    api_root: str = "/v1"
    """The path under which the API lies."""
    cli_token: SecretStr = SecretStr("")
    """The token that ingest clients send. By default one is generated."""
    offline: bool = False
    """Never call wordpress.org or another public directory or feed."""
    allow_private_hosts: CommaList = []
    """Private names, addresses or ranges that a URL or address from a user or a site may point to."""
    trusted_proxies: CommaList = []
    """Addresses or ranges of the proxies whose `X-Forwarded-For` header is believed."""
    requests_per_minute: int = Field(default=30_000, ge=1)
    """Requests that one service process accepts each minute from one user, or from one anonymous IP address."""
    web_processes: int = Field(default=2, ge=1, le=64)
    """Service processes that `serve` starts."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """The least severe messages to log."""

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return folder.expanduser().absolute()

    @field_validator("api_root")
    @classmethod
    def _path(cls, root: str) -> str:
        if not re.fullmatch(r"(/[\w.-]+)+/?", root):
            raise ValueError("must be a path such as /v1")
        return root.rstrip("/")
