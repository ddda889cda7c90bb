"""The indices, their templates, and the aliases that everyone else uses.

shimai-articles is an alias of shimai-articles-v2-000001. While a new generation is being built, it has the
alias shimai-articles-next.
"""

import json
import re
from importlib.resources import files
from typing import Literal, get_args

from msgspec import Struct

from indexer.elastic.server import Json, Server
from shimai.errors import ShimaiError

Index = Literal["articles", "events", "stories", "suggestions", "heat", "rejects", "state"]
Role = Literal["", "-next"]

INDICES: tuple[Index, ...] = get_args(Index)
LIVE: Role = ""
NEXT: Role = "-next"
# Raise it with any change to a template.
VERSION = 2
# Since this layout, fields and indices have only been added. Older indices must be built again.
OLDEST_WRITABLE = 1
# Above the templates that a server ships with.
TEMPLATE_PRIORITY = 300


class Concrete(Struct, frozen=True):
    name: str
    index: Index
    version: int
    generation: int
    role: Role | None


def alias(prefix: str, index: Index, role: Role = LIVE) -> str:
    return f"{prefix}-{index}{role}"


def survey(server: Server) -> list[Concrete]:
    """The indices under the server's prefix."""
    ours = re.compile(rf"{server.prefix}-({'|'.join(INDICES)})-v(\d+)-(\d+)")
    found = []
    for name, details in server.request("GET", f"/{server.prefix}-*/_alias").items():
        if match := ours.fullmatch(name):
            index = INDICES[INDICES.index(match[1])]
            roles = (role for role in (LIVE, NEXT) if alias(server.prefix, index, role) in details["aliases"])
            found.append(Concrete(name, index, int(match[2]), int(match[3]), next(roles, None)))
    return found


def prepare(server: Server, extended: set[str]) -> dict[Index, list[str]]:
    """Creates what is missing, and returns the aliases that a write to each index must go to.

    Indices of an older layout get today's fields in place. `extended` remembers those that have.
    """
    found = survey(server)
    live = {each.index: each for each in found if each.role == LIVE}
    for each in live.values():
        if not OLDEST_WRITABLE <= each.version <= VERSION:
            advice = "upgrade Shimai" if each.version > VERSION else "run `shimai reindex`"
            raise ShimaiError(
                f"{each.name} has layout {each.version}, and this Shimai writes layout {VERSION}; {advice}"
            )
    for each in found:
        if OLDEST_WRITABLE <= each.version < VERSION and each.name not in extended:
            mappings = template(each.index)["mappings"]
            # A reindex may have deleted it since the survey.
            server.request("PUT", f"/{each.name}/_mapping", mappings, tolerate="index_not_found_exception")
            extended.add(each.name)
    targets = {index: [alias(server.prefix, index)] for index in INDICES}
    for index in INDICES:
        if index not in live:
            create(server, index, 1, LIVE)
    for each in found:
        if each.role == NEXT:
            targets[each.index].append(alias(server.prefix, each.index, NEXT))
    return targets


def create(server: Server, index: Index, generation: int, role: Role) -> str:
    family = f"{server.prefix}-{index}-v{VERSION}"
    server.request(
        "PUT",
        f"/_index_template/{family}",
        {
            "index_patterns": [f"{family}-*"],
            "priority": TEMPLATE_PRIORITY,
            "version": VERSION,
            "template": template(index),
        },
    )
    name = f"{family}-{generation:06}"
    aliases: Json = {"aliases": {alias(server.prefix, index, role): {}}}
    # Another worker may be creating it at this moment.
    server.request("PUT", f"/{name}", aliases, tolerate="resource_already_exists_exception")
    return name


def template(index: Index) -> Json:
    shared, own = (
        json.loads((files(__package__) / "templates" / f"{name}.json").read_bytes())
        for name in ("shared", index)
    )
    return {
        "settings": shared["settings"] | own.get("settings", {}),
        "mappings": {"dynamic": "strict", "properties": own["properties"]},
    }
