"""Posting the alerts that wait in the ledger. Nothing returned or logged holds the URL or the secret."""

import logging
import time
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

import httpx
from msgspec.structs import replace

from agents.sinks import Sink
from indexer.sqlite.alert_ledger import read_ledger, write_ledger
from indexer.sqlite.database import transaction
from shimai.alerts import pacing
from shimai.alerts.alert_records import Alert, Entry
from shimai.alerts.alert_settings import AlertSettings
from shimai.alerts.chat_text import chat_text
from shimai.alerts.services import Refusal, refusal, request_for
from shimai.folder import DataFolder

log = logging.getLogger("shimai.alerts")

TIMEOUT_SECONDS = 10
MOST_ANSWER_BYTES = 4096

# They log each request's URL.
for _name in ("httpx", "httpcore"):
    logging.getLogger(_name).setLevel(logging.WARNING)


class WebhookSink(Sink):
    """Its place is each alert's progress. It is saved at once, as a crash before that repeats a message."""

    name = "the webhook"
    poll_seconds = 0.5

    def __init__(self, folder: DataFolder, settings: AlertSettings) -> None:
        super().__init__(folder)
        self._settings = settings
        self._failures = 0
        self._retry_at = self._free_at = 0.0
        self._unrecorded: list[Entry] = []

    def step(self) -> float | None:
        self._record([])
        wall, now, ledger = datetime.now(UTC), time.monotonic(), read_ledger(self.db)
        waiting = [entry for entry in ledger if entry.progress == "waiting"]
        if late := [entry for entry in waiting if wall - entry.decided_at > pacing.GIVE_UP_AFTER]:
            log.error("Gave up on %d alerts that could not be sent for a day.", len(late))
            self._record(replace(entry, progress="failed") for entry in late)
            return 0
        if not waiting:
            self._failures, self._retry_at = 0, 0.0
            return None
        if (pause := max(pacing.seconds_until_free(ledger, wall), self._free_at - now)) > 0:
            return pause
        message = pacing.next_message(waiting, may_retry=now >= self._retry_at)
        if not message:
            return self._retry_at - now

        refused = post(self._settings, [entry.alert for entry in message])
        self._record(pacing.after_attempt(message, refused, wall))
        if refused:
            log.warning("An alert was not sent: %s.", refused.reason)
            self._failures = 1 if refused.is_of_content else self._failures + 1
            self._retry_at = time.monotonic() + pacing.retry_seconds(self._failures)
            self._free_at = time.monotonic() + refused.blocked_seconds
        return 0

    def _record(self, entries: Iterable[Entry]) -> None:
        """What cannot be written, as on a full disk, is kept, and nothing is posted until it is."""
        self._unrecorded += entries
        if self._unrecorded:
            with transaction(self.db):
                write_ledger(self.db, self._unrecorded)
            self._unrecorded = []


def post(settings: AlertSettings, alerts: Sequence[Alert]) -> Refusal | None:
    """None if the webhook took the message, and otherwise why not."""
    text = chat_text(alerts, settings.alert_language, settings.page_url)
    secret = settings.webhook_secret.get_secret_value()
    request = request_for(settings.service, alerts, text, secret, time.time())
    url = httpx.URL(settings.webhook_url.get_secret_value())
    if request.parameters:
        url = url.copy_merge_params(request.parameters)
    try:
        with httpx.stream(
            "POST", url, content=request.body, headers=request.headers, timeout=TIMEOUT_SECONDS
        ) as answer:
            body = b"" if settings.service == "json" else next(answer.iter_bytes(MOST_ANSWER_BYTES), b"")
            return refusal(settings.service, answer.status_code, body)
    except httpx.TimeoutException:
        return Refusal(f"the webhook did not answer in {TIMEOUT_SECONDS} s")
    except (httpx.HTTPError, OSError, ValueError) as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return Refusal(
                "the webhook's certificate is not trusted; name its authority's file in SSL_CERT_FILE"
            )
        return Refusal(f"cannot reach the webhook ({type(error).__name__})")
