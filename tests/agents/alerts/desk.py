"""A store whose events are set by hand, and a webhook on loopback."""

import json
from contextlib import contextmanager

from shimai.alerts.alert_settings import AlertSettings
from tests.indexer.newsroom import Newsroom, at
from tests.servers.stub import stub_server

TOKEN = "t0ken-in-the-url"


class Desk(Newsroom):
    """Each article is stored at its own date, as on a live stream, and co-clustering has seen it."""

    def add(self, article_id, *arguments, hours=0, clustered=True, **options):
        super().add(article_id, *arguments, hours=hours, **options)
        self.db.execute(
            "UPDATE articles SET clustered = ?, stored_at = ? WHERE id = ?",
            (clustered, at(hours).timestamp(), article_id),
        )

    def describe(self, *arguments, **fields):
        event = super().describe(*arguments, **fields)
        self.db.execute("UPDATE events SET stale = 0")
        return event

    def burst(self, event, title="青岚县发生地震", *, count=8, hours=0, outlets=8, **fields):
        for number in range(count):
            outlet = f"第{number % outlets}报"
            self.add(f"{event}-{hours}-{number}", title, hours=hours, event=event, outlet=outlet)
        return self.describe(event, title, **fields)

    def move(self, article_ids, event):
        self.db.executemany(
            "UPDATE articles SET event_id = ? WHERE id = ?", [(event, each) for each in article_ids]
        )


@contextmanager
def webhook(answer=lambda request: (200, {}), certificate=None, **settings):
    with stub_server(answer, certificate) as (url, requests):
        yield AlertSettings(webhook_url=f"{url}/hook?access_token={TOKEN}", **settings), requests


def titles(requests):
    """Those of each plain JSON message."""
    return [[alert["title"] for alert in json.loads(request.body)["alerts"]] for request in requests]
