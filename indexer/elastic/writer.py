"""Writing the owner's decisions to the search server."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime

from indexer.decisions import Decision, EntrySet
from indexer.elastic.bulk import Write, send
from indexer.elastic.documents import Documents, entry_key, heat_fields
from indexer.elastic.heat_curves import curve_writes
from indexer.elastic.layout import INDICES, LIVE, alias, prepare, survey
from indexer.elastic.reading import fetch, scan
from indexer.elastic.server import NoIndexError, Server, connect
from indexer.elastic.server_catalog import ElasticCatalog
from indexer.querying import MOST_HITS
from indexer.sqlite.state_entries import FOLDER_ID
from shimai.folder import DataFolder
from shimai.hotspots.present import present

HEAT_SECONDS = 60


class Writer:
    """For one thread at a time. After an `UnavailableError`, wait and make the same call again."""

    def __init__(self, server: Server, folder: DataFolder) -> None:
        self._server = server
        self._catalog = ElasticCatalog(server, folder)
        self._documents = Documents(server.prefix, folder)
        self._now = datetime.fromtimestamp(0, UTC)  # as of the last refresh
        self._curves: list[Write] = []
        self._extended: set[str] = set()

    def write(self, decisions: Iterable[Decision]) -> dict[int, str]:
        """Returns, by position, why the server will never take some.

        Repeating a decision changes nothing, and neither does one that is older than what is there.
        """
        writes = self._documents.all_writes(decisions, self._now)
        return send(self._server, prepare(self._server, self._extended), writes)

    def is_whole(self) -> bool:
        """Whether every index is there. A write creates those that are not, empty."""
        return {each.index for each in survey(self._server) if each.role == LIVE} == set(INDICES)

    def folder_mark(self) -> EntrySet | None:
        """The id of the data folder that the indices were filled from, in the version last written."""
        with suppress(NoIndexError):
            for found in fetch(self._server, "state", [entry_key(FOLDER_ID)]):
                return EntrySet(FOLDER_ID, found["_version"], found["_source"]["value"])
        return None

    def refresh_heat(self) -> None:
        """Brings the heat that dashboards show up to the present. Call it every `HEAT_SECONDS`."""
        targets = prepare(self._server, self._extended)
        self._server.request(
            "POST", f"/{','.join(alias(self._server.prefix, each) for each in INDICES)}/_refresh"
        )
        versioned, status = self._catalog.versioned_events(), self._catalog.status()
        events = [event for _, event in versioned]
        self._now = now = present(events, status.clock, status.last_stored_at)

        listing = {"_source": ["heat", "burst", "state"], "sort": [{"id": "asc"}]}
        shown = {hit["_id"]: hit["_source"] for hit in scan(self._server, "events", listing, MOST_HITS)}
        # An event keeps its version, so a newer decision that comes meanwhile still wins.
        writes = [
            Write("events", event.id, version, self._documents.event(event, now))
            for version, event in versioned
            if shown.get(event.id) != heat_fields(event, now)
        ]
        curves = curve_writes(events, now)
        send(self._server, targets, writes if curves == self._curves else writes + curves)
        self._curves = curves

    def close(self) -> None:
        self._server.close()


def open_writer(folder: DataFolder) -> Writer:
    """For the server that the environment names. Of the data folder it needs only the user dictionary."""
    return Writer(connect(), folder)
