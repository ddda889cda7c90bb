"""Links into dashboards and Discover. Left to itself Discover sorts by time, which ruins a ranking."""

from collections.abc import Iterable
from urllib.parse import quote

_ALL_TIME = "(time:(from:now-100y,to:now%2B1y))"


def query_link(view_id: str, terms: Iterable[str]) -> str:
    """The articles that have any of the search terms, best match first."""
    return _discover(view_id, f"terms:({' OR '.join(map(_lucene, terms))})", "_score")


def members_link(view_id: str, field: str, its_id: str) -> str:
    """The articles of an event or story, which name it in that field, newest first."""
    return _discover(view_id, f"{field}:{_lucene(its_id)}", "moment")


def dashboard_template(dashboard_id: str, fields: Iterable[str]) -> str:
    """For a field's format: the dashboard, narrowed to the documents with its value in any of those fields.

    Kibana puts in the value, which is an id of our own making and needs no escaping.
    """
    query = " OR ".join(f"{field}:{_lucene('{{value}}')}" for field in fields)
    state = f"(query:(language:lucene,query:{_rison(query)}))"
    return f"dashboards#/view/{dashboard_id}?_a={quote(state, safe='(),:!{}')}"


def _discover(view_id: str, query: str, sort: str) -> str:
    state = (
        f"(columns:!(headline,outlet,event_id),index:{_rison(view_id)},"
        f"query:(language:lucene,query:{_rison(query)}),sort:!(!({sort},desc)))"
    )
    return f"discover#/?_g={_ALL_TIME}&_a={quote(state, safe='(),:!')}"


def _lucene(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _rison(text: str) -> str:
    return "'" + text.replace("!", "!!").replace("'", "!'") + "'"
