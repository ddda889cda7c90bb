"""What the environment says about an owner's watches, and where its alerts go."""

import os
from typing import TYPE_CHECKING

from shimai.errors import RequestError, ShimaiError
from shimai.search.watches import Watch, watches_in_setting

if TYPE_CHECKING:
    from shimai.alerts.alert_settings import AlertSettings


def read_watch_setting() -> list[Watch]:
    text = os.environ.get("SHIMAI_WATCH")
    try:
        return watches_in_setting(text) if text else []
    except RequestError as error:
        raise ShimaiError(f"SHIMAI_WATCH: {error}") from None


def read_alert_settings() -> "AlertSettings | None":
    """Without a webhook there are no alerts, and nothing is imported for them."""
    read_watch_setting()
    if not os.environ.get("SHIMAI_WEBHOOK_URL"):
        return None
    from shimai.alerts.alert_settings import AlertSettings
    from shimai.environment import read_environment

    return read_environment(AlertSettings)


def required_alert_settings() -> "AlertSettings":
    if settings := read_alert_settings():
        return settings
    raise ShimaiError("there is no webhook to post to; set SHIMAI_WEBHOOK_URL")
