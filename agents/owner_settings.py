"""What the environment says about an owner: its schedule, and where its alerts go."""

import os
from typing import TYPE_CHECKING

from pydantic import Field, PositiveFloat, PositiveInt, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from shimai.commands import seconds_in
from shimai.environment import read_environment
from shimai.errors import RequestError, ShimaiError
from shimai.search.watches import Watch, watches_in_setting

if TYPE_CHECKING:
    from shimai.alerts.alert_settings import AlertSettings

# Fewer costs more for each article; more makes a large matrix of unrelated weeks.
CLUSTER_EVERY = 1000
# The articles that a clustering moves reach the search server in one burst, and new ones wait behind it.
LIVE_CLUSTER_EVERY = 100


class Schedule(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SHIMAI_", env_ignore_empty=True)

    cluster_every: PositiveInt = Field(
        LIVE_CLUSTER_EVERY, description="A server or worker clusters after this many new articles."
    )
    cluster_seconds: PositiveFloat = Field(
        15, description="A server or worker also clusters after this long."
    )
    describe_seconds: PositiveFloat = Field(
        3, description="How often changed events get new titles and queries."
    )
    retention: str = Field("", description="An age such as `90d`, to prune to every hour.")

    @field_validator("retention")
    @classmethod
    def _is_an_age(cls, age: str) -> str:
        return age if not age or seconds_in(age) else ""


def read_watch_setting() -> list[Watch]:
    text = os.environ.get("SHIMAI_WATCH")
    try:
        return watches_in_setting(text) if text else []
    except RequestError as error:
        raise ShimaiError(f"SHIMAI_WATCH: {error}") from None


def read_alert_settings() -> "AlertSettings | None":
    """Without a webhook there are no alerts, and no HTTP client is imported."""
    read_watch_setting()
    if not os.environ.get("SHIMAI_WEBHOOK_URL"):
        return None
    from shimai.alerts.alert_settings import AlertSettings

    return read_environment(AlertSettings)


def required_alert_settings() -> "AlertSettings":
    if settings := read_alert_settings():
        return settings
    raise ShimaiError("there is no webhook to post to; set SHIMAI_WEBHOOK_URL")
