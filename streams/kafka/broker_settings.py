"""Where the brokers are, and how to be let in."""

import re
import ssl
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, PositiveInt, SecretStr, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from shimai.environment import read_environment
from shimai.errors import ShimaiError

ENV_PREFIX = "SHIMAI_KAFKA_"


class KafkaSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=ENV_PREFIX, env_ignore_empty=True, hide_input_in_errors=True)

    brokers: str = Field("", description="`HOST:PORT`, with commas between several. Switches Kafka on.")
    prefix: str = Field("shimai", description="Starts the names of topics and groups.")
    partitions: PositiveInt = Field(8, description="How many partitions the raw topic is created with.")
    # Brokers accept no less than 6.
    session_seconds: int = Field(
        30, ge=6, le=1800, description="How long a worker may be silent before another takes over."
    )
    tls: bool = Field(False, description="Turns TLS on. Certificates and host names are always verified.")
    ca_certs: Path | None = Field(None, description="A PEM file of authorities. Turns TLS on.")
    client_cert: Path | None = Field(None, description="A PEM certificate with its key. Turns TLS on.")
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = Field(
        "SCRAM-SHA-512", description="How to log in; PLAIN needs TLS."
    )
    username: str = Field("", description="The user for SASL, which it turns on.")
    password: SecretStr = Field(SecretStr(""), description="The password for SASL.")

    @field_validator("brokers")
    @classmethod
    def _are_addresses(cls, brokers: str) -> str:
        address = r"([\w.-]+|\[[0-9a-fA-F:]+\]):\d{1,5}"
        brokers = brokers.replace(" ", "")
        if brokers and not re.fullmatch(f"{address}(,{address})*", brokers):
            raise ValueError("give HOST:PORT, or several of them with commas between")
        return brokers

    @field_validator("prefix")
    @classmethod
    def _is_topic_name(cls, prefix: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}", prefix):
            raise ValueError("use up to 100 letters, digits, dots, - and _")
        return prefix

    @model_validator(mode="after")
    def _has_whole_credentials(self) -> Self:
        if bool(self.username) != bool(self.password):
            raise ValueError(f"set {ENV_PREFIX}USERNAME and {ENV_PREFIX}PASSWORD together")
        if self.username and self.sasl_mechanism == "PLAIN" and not self._wants_tls:
            raise ValueError(f"PLAIN would send the password in the clear; set {ENV_PREFIX}TLS=true")
        return self

    @property
    def _wants_tls(self) -> bool:
        return bool(self.tls or self.ca_certs or self.client_cert)

    @property
    def addresses(self) -> list[str]:
        return self.brokers.split(",")

    def tls_context(self) -> ssl.SSLContext | None:
        """Always checks the broker's certificate and name."""
        if not self._wants_tls:
            return None
        try:
            context = ssl.create_default_context(cafile=self.ca_certs)
            if self.client_cert:
                context.load_cert_chain(self.client_cert)
        except OSError as error:
            raise ShimaiError(f"cannot read {ENV_PREFIX}CA_CERTS or _CLIENT_CERT: {error}") from error
        return context

    def client_options(self) -> dict[str, Any]:
        """For any kafka-python client."""
        context = self.tls_context()
        options: dict[str, Any] = {
            "bootstrap_servers": self.addresses,
            "bootstrap_timeout_ms": self.session_seconds * 1000,
            "reconnect_backoff_max_ms": 1000,  # so an owner is back before its standby gives up on it
            "security_protocol": ("SASL_" if self.username else "") + ("SSL" if context else "PLAINTEXT"),
            "ssl_context": context,
        }
        if self.username:
            options["sasl_mechanism"] = self.sasl_mechanism
            options["sasl_plain_username"] = self.username
            options["sasl_plain_password"] = self.password.get_secret_value()
        return options


def read_kafka_settings() -> KafkaSettings:
    settings = read_environment(KafkaSettings)
    if not settings.brokers:
        raise ShimaiError(f"name the Kafka brokers, as in {ENV_PREFIX}BROKERS=127.0.0.1:9092")
    return settings
