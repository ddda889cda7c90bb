"""Alerts to word and to deliver."""

from datetime import UTC, datetime

from shimai.alerts.alert_records import Alert, Digest, Source

AT = datetime(2025, 4, 25, 6, 11, tzinfo=UTC)


def alert(title="青岚县发生地震", *, url="https://news.example/1", outlet="远岚社", **fields):
    usual = {"id": title, "kind": "burst", "at": AT, "event_id": "e1", "articles": 8}
    return Alert(title=title, article=Source("a1", title, outlet, AT, url), **usual | fields)


def briefing(points=(), *, heading=("范围：全部新闻",), query="since=2025-04-24T07:00", items=None):
    digest = Digest(
        since=AT,
        until=AT,
        query=query,
        heading=list(heading),
        points=list(points),
        items=items or len(points),
    )
    return alert("简报", kind="briefing", briefing=digest)
