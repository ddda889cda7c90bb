"""Where alerts go, and what raises them."""

import re
from datetime import time
from typing import Annotated, Self

import httpx
from pydantic import Field, NonNegativeInt, SecretStr, StringConstraints, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from shimai.alerts.chat_text import Language
from shimai.alerts.services import SERVICES_BY_HOST, Service

ScopeText = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]


class AlertSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SHIMAI_", env_ignore_empty=True, hide_input_in_errors=True)

    # Whoever has it can post to the chat.
    webhook_url: SecretStr = Field(description="Where alerts are posted. Switches them on.")
    webhook_format: Service | None = Field(
        None, description="The kind of webhook, if its host does not tell."
    )
    webhook_secret: SecretStr = Field(SecretStr(""), description="Signs each message, except on WeCom.")
    # Fewer are the ordinary coverage of an ordinary day's story.
    burst_articles: NonNegativeInt = Field(
        5, description="The fewest articles in 24 hours that make a burst; 0 turns bursts off."
    )
    alert_language: Language = Field("zh", description="The language of webhook messages.")
    page_url: str = Field(
        "", max_length=200, description="Where readers reach the board, for links in messages."
    )
    briefing_time: time | None = Field(
        None, description="When to post the daily briefing, such as `07:00`, in China."
    )
    briefing_watch: ScopeText = Field("", description="Narrows the daily briefing to a watch.")
    briefing_place: ScopeText = Field("", description="Narrows the daily briefing to a place.")
    briefing_text: ScopeText = Field("", description="Narrows the daily briefing to news with these words.")

    @property
    def service(self) -> Service:
        host = httpx.URL(self.webhook_url.get_secret_value()).host
        return self.webhook_format or SERVICES_BY_HOST.get(host, "json")

    @field_validator("webhook_url")
    @classmethod
    def _is_a_webhook(cls, url: SecretStr) -> SecretStr:
        return SecretStr(_web_address(url.get_secret_value()))

    @field_validator("page_url")
    @classmethod
    def _is_a_page(cls, url: str) -> str:
        return url and _web_address(url).rstrip("/")

    @field_validator("briefing_time", mode="before")
    @classmethod
    def _is_a_time_of_day(cls, text: str | None) -> time | None:
        if text is None:
            return None
        if found := re.fullmatch(r"([01]?\d|2[0-3])[:：]([0-5]\d)", text.strip()):
            return time(int(found[1]), int(found[2]))
        raise ValueError("give a time of day in China, such as 07:00")

    @model_validator(mode="after")
    def _can_work(self) -> Self:
        if self.service == "wecom" and self.webhook_secret:
            raise ValueError("WeCom's robots take no signature; unset SHIMAI_WEBHOOK_SECRET")
        return self


def _web_address(text: str) -> str:
    try:
        url = httpx.URL(text.strip())
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16:
            return text.strip()
    except (httpx.InvalidURL, ValueError):
        pass
    raise ValueError("give a URL that starts with https:// or http://")
