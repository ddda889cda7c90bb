"""Where the search server is, and how to be let in."""

import base64
import re
import ssl
from pathlib import Path
from typing import Self
from urllib.parse import unquote, urlsplit

from pydantic import Field, SecretStr, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from shimai.errors import ShimaiError

ENV_PREFIX = "SHIMAI_ELASTICSEARCH_"


class ServerSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=ENV_PREFIX, env_ignore_empty=True, hide_input_in_errors=True)

    url: SecretStr | None = Field(
        None, description="The search server, as `http(s)://[USER:PASSWORD@]HOST:PORT[/PATH]`."
    )
    prefix: str = Field("shimai", description="Starts every index name; use one for each data folder.")
    username: str = Field("", description="The user for basic authentication.")
    password: SecretStr = Field(SecretStr(""), description="The password for basic authentication.")
    api_key: SecretStr | None = Field(None, description="An encoded key, in place of a user.")
    ca_certs: Path | None = Field(
        None, description="A PEM file of authorities. Certificates are always verified."
    )

    @field_validator("prefix")
    @classmethod
    def _is_index_name(cls, prefix: str) -> str:
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,99}", prefix):
            raise ValueError("use up to 100 small letters, digits, - and _, and start with a letter or digit")
        return prefix

    @field_validator("api_key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        if key is None:
            return None
        if not re.fullmatch(r"[!-~]+", stripped := key.get_secret_value().strip()):
            raise ValueError("give the key in its encoded form, on one line")
        return SecretStr(stripped)

    @model_validator(mode="after")
    def _has_one_credential(self) -> Self:
        if self.api_key and self.username:
            raise ValueError(f"set {ENV_PREFIX}API_KEY or {ENV_PREFIX}USERNAME, not both")
        if self.password and not self.username:
            raise ValueError(f"{ENV_PREFIX}PASSWORD needs {ENV_PREFIX}USERNAME")
        return self

    def authorization(self, url: str) -> dict[str, str]:
        """The header for these credentials, or else for those in the URL."""
        if self.api_key:
            return {"authorization": f"ApiKey {self.api_key.get_secret_value()}"}
        parts = urlsplit(url)
        if self.username:
            pair = f"{self.username}:{self.password.get_secret_value()}"
        elif parts.username:
            pair = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
        else:
            return {}
        return {"authorization": f"Basic {base64.b64encode(pair.encode()).decode()}"}

    def tls_context(self) -> ssl.SSLContext:
        """Always checks the certificate and the host's name."""
        try:
            return ssl.create_default_context(cafile=self.ca_certs)
        except OSError as error:
            raise ShimaiError(f"{ENV_PREFIX}CA_CERTS: cannot read {self.ca_certs}: {error}") from error


def address_of(url: str, setting: str) -> str:
    """The URL without its credentials and with its port, fit to be shown and logged."""
    try:
        parts = urlsplit(url.strip())
        port = parts.port or {"http": 80, "https": 443}[parts.scheme]
        # A password with an unescaped / ? or # would be taken for a part of the address, and shown.
        is_clear = "@" not in parts.path and not parts.query and not parts.fragment
        if parts.scheme in ("http", "https") and parts.hostname and is_clear:
            host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
            return f"{parts.scheme}://{host}:{port}{parts.path.rstrip('/')}"
    except (KeyError, ValueError):
        pass
    raise ShimaiError(f"{setting} is not a URL of the form https://HOST:PORT")
