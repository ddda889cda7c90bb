"""The data views and dashboards, in the form that Kibana imports."""

import json
from collections.abc import Iterable, Iterator
from importlib.resources import files
from typing import Any

import msgspec

from indexer.elastic.layout import Index, alias
from indexer.kibana.dashboard_links import dashboard_template
from indexer.kibana.lens import Panel, lens_attributes

_LINK = {"id": "url", "params": {"urlTemplate": "{{rawValue}}", "labelTemplate": "打开 Open"}}
_PERCENT = {"id": "percent", "params": {"pattern": "0%"}}
# The fields in which the documents on the dashboard of one event, or of one story, have its id.
_ID_FIELDS = {"event": ("id", "event_id", "event_ids"), "story": ("id", "story_id")}
_ALL_TIMES = "-all-times"


class _Dashboard(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    title: str
    description: str
    panels: list[Panel]


def saved_objects(prefix: str) -> bytes:
    """NDJSON. A data view's id starts with its alias, and a dashboard's with the prefix."""
    described = (files(__package__) / "dashboards.toml").read_bytes()
    dashboards = msgspec.toml.decode(described, type=dict[str, list[_Dashboard]])["dashboards"]
    objects = [*_views(prefix), *(_dashboard(prefix, dashboard) for dashboard in dashboards)]
    return msgspec.json.Encoder().encode_lines(objects)


def _views(prefix: str) -> Iterator[dict[str, Any]]:
    """Only articles have a time field: heat already says what is current, in an archive too.

    They also have a view without one, as no chart can leave out its view's own time filter.
    """
    event, story = (_opening(f"{prefix}-{kind}", _ID_FIELDS[kind]) for kind in ("event", "story"))
    formats: dict[Index, dict[str, Any]] = {
        "articles": {"event_id": event, "story_id": story},
        "events": {"id": event, "story_id": story, "link": _LINK},
        "stories": {"id": story, "event_ids": event, "link": _LINK},
        "suggestions": {"event_id": event, "link": _LINK, "precision": _PERCENT},
        "heat": {},
        "rejects": {},
    }
    for index, of_fields in formats.items():
        name = alias(prefix, index)
        attributes = {"title": name, "fieldFormatMap": json.dumps(of_fields)}
        if index == "articles":
            attributes["sourceFilters"] = json.dumps([{"value": "terms"}])
            yield _view(name + _ALL_TIMES, attributes)
            attributes["timeFieldName"] = "moment"
        yield _view(name, attributes)


def _opening(dashboard_id: str, fields: Iterable[str]) -> dict[str, Any]:
    template = dashboard_template(dashboard_id, fields)
    return {"id": "url", "params": {"urlTemplate": template, "labelTemplate": "{{value}}"}}


def _view(name: str, attributes: dict[str, str]) -> dict[str, Any]:
    return _saved("index-pattern", name, "8.0.0", {"name": name, **attributes}, [])


def _dashboard(prefix: str, dashboard: _Dashboard) -> dict[str, Any]:
    panels, references = [], []
    for number, panel in enumerate(dashboard.panels, 1):
        lens = lens_attributes(panel, alias(prefix, panel.index) + (_ALL_TIMES if panel.all_times else ""))
        references += [each | {"name": f"{number}:{each['name']}"} for each in lens["references"]]
        panels.append(
            {
                "type": "lens",
                "title": panel.title,
                "panelIndex": str(number),
                "gridData": dict(zip("xywh", panel.grid, strict=True), i=str(number)),
                "embeddableConfig": {"attributes": lens, "enhancements": {}},
            }
        )
    search_source = {"query": {"language": "kuery", "query": ""}, "filter": []}
    attributes = {
        "title": f"{dashboard.title} ({prefix})",
        "description": dashboard.description,
        "panelsJSON": json.dumps(panels, ensure_ascii=False),
        "optionsJSON": json.dumps({"useMargins": True, "hidePanelTitles": False}),
        "kibanaSavedObjectMeta": {"searchSourceJSON": json.dumps(search_source)},
        "timeRestore": True,
        "timeFrom": "now-7d",
        "timeTo": "now",
        "refreshInterval": {"pause": False, "value": 60_000},
    }
    return _saved("dashboard", f"{prefix}-{dashboard.id}", "8.9.0", attributes, references)


def _saved(
    kind: str, object_id: str, version: str, attributes: dict[str, Any], references: list[dict[str, str]]
) -> dict[str, Any]:
    return {
        "type": kind,
        "id": object_id,
        "attributes": attributes,
        "references": references,
        "coreMigrationVersion": "8.8.0",
        "typeMigrationVersion": version,
    }
