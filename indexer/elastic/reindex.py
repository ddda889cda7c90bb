"""Building the indices again from a data folder, while readers and writers go on using them.

Writers see the new generation's alias and write to both generations. What was decided before that is in the
folder, and is copied; versions settle the overlap. Then all aliases move in one step.
"""

from collections.abc import Callable, Sequence
from contextlib import closing

from indexer.elastic.bulk import send
from indexer.elastic.documents import Documents
from indexer.elastic.heat_curves import curve_writes
from indexer.elastic.layout import INDICES, LIVE, NEXT, Concrete, Index, alias, create, survey
from indexer.elastic.server import Json, Server
from indexer.sqlite.database import open_database
from indexer.sqlite.folder_catalog import SqliteCatalog
from indexer.sqlite.outbox import Page, read_page
from shimai.articles import Reject
from shimai.folder import DataFolder
from shimai.hotspots.present import present


def reindex(
    server: Server, folder: DataFolder, on_page: Callable[[int], object] = lambda _: None
) -> tuple[int, list[Reject]]:
    """Returns the sequence that it has copied up to, and what the server refused.

    `on_page` is told how many more decisions have been copied.
    """
    with closing(SqliteCatalog(folder)) as catalog:
        events, status = catalog.events(), catalog.status()
    now = present(events, status.clock, status.last_stored_at)

    built = _start_generation(server)
    targets = {index: [alias(server.prefix, index, NEXT)] for index in INDICES}
    documents = Documents(server.prefix, folder)
    send(server, targets, curve_writes(events, now))
    page, refused = Page([], 0, False, None), []
    with closing(open_database(folder)) as db:
        while not page.is_last:
            page = read_page(db, page.sequence)
            refused += page.set_aside(send(server, targets, documents.all_writes(page.decisions, now)))
            on_page(len(page.changes))
    server.request("POST", f"/{','.join(built.values())}/_refresh")
    _switch_to(server, built)
    return page.sequence, refused


def _start_generation(server: Server) -> dict[Index, str]:
    found = survey(server)
    _delete(server, [each for each in found if each.role != LIVE])  # left by an attempt that was cut short
    # Generation 1 is for a writer that finds no indices.
    generation = max((each.generation for each in found), default=1) + 1
    for index in INDICES:
        # A deletion that was on its way when the alias last went has made an empty index under its name.
        server.request(
            "DELETE", f"/{alias(server.prefix, index, NEXT)}", tolerate="index_not_found_exception"
        )
    return {index: create(server, index, generation, NEXT) for index in INDICES}


def _switch_to(server: Server, built: dict[Index, str]) -> None:
    retired = [each for each in survey(server) if each.role == LIVE]
    actions: list[Json] = [
        {"remove": {"index": old.name, "alias": alias(server.prefix, old.index)}} for old in retired
    ]
    for index, name in built.items():
        actions.append({"remove": {"index": name, "alias": alias(server.prefix, index, NEXT)}})
        actions.append({"add": {"index": name, "alias": alias(server.prefix, index)}})
    server.request("POST", "/_aliases", {"actions": actions})
    _delete(server, retired)


def _delete(server: Server, indices: Sequence[Concrete]) -> None:
    if indices:
        server.request("DELETE", f"/{','.join(each.name for each in indices)}")
