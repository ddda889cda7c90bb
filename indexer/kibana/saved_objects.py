"""The data views and dashboards, in the form that Kibana imports."""

import json
from importlib.resources import files
from typing import Any

import msgspec

from indexer.elastic.layout import Index, alias
from indexer.kibana.lens import Panel, lens_attributes

_LINK = {"id": "url", "params": {"urlTemplate": "{{rawValue}}", "labelTemplate": "打开 Open"}}
_PERCENT = {"id": "percent", "params": {"pattern": "0%"}}
# Only articles have a time field: heat already says what is current, in an archive too.
_VIEWS: dict[Index, dict[str, str]] = {
    "articles": {"timeFieldName": "moment", "sourceFilters": json.dumps([{"value": "terms"}])},
    "events": {"fieldFormatMap": json.dumps({"link": _LINK})},
    "stories": {"fieldFormatMap": json.dumps({"link": _LINK})},
    "suggestions": {"fieldFormatMap": json.dumps({"link": _LINK, "precision": _PERCENT})},
    "heat": {},
    "rejects": {},
}


class _Dashboard(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    title: str
    description: str
    panels: list[Panel]


def saved_objects(prefix: str) -> bytes:
    """NDJSON. Each data view has its alias as its id, and each dashboard's id starts with the prefix."""
    described = (files(__package__) / "dashboards.toml").read_bytes()
    dashboards = msgspec.toml.decode(described, type=dict[str, list[_Dashboard]])["dashboards"]
    objects = [_view(alias(prefix, index), attributes) for index, attributes in _VIEWS.items()]
    objects += [_dashboard(prefix, dashboard) for dashboard in dashboards]
    return msgspec.json.Encoder().encode_lines(objects)


def _view(name: str, attributes: dict[str, str]) -> dict[str, Any]:
    return _saved("index-pattern", name, "8.0.0", {"title": name, "name": name, **attributes}, [])


def _dashboard(prefix: str, dashboard: _Dashboard) -> dict[str, Any]:
    panels, references = [], []
    for number, panel in enumerate(dashboard.panels, 1):
        lens = lens_attributes(panel, alias(prefix, panel.index))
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
