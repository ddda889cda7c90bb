"""Looking up watches, for the command line and the HTTP API alike."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from indexer.catalog import Catalog
from indexer.selection import Selection, matching
from indexer.sqlite.state_entries import WATCHES
from shimai.errors import ConflictError, NotFoundError
from shimai.search.watches import Watch, rules_of

if TYPE_CHECKING:
    from shimai.search.language import Term


def watches_of(catalog: Catalog) -> list[Watch]:
    return catalog.entry(WATCHES, list[Watch]) or []


def known_watch(watches: Sequence[Watch], name_or_id: str) -> Watch:
    found = [watch for watch in watches if name_or_id in (watch.id, watch.name)]
    if not found:
        raise NotFoundError(f"there is no watch {name_or_id!r}; `shimai watch list` lists them", "no_watch")
    return min(found, key=lambda watch: watch.id != name_or_id)


def changeable_watch(watches: Sequence[Watch], name_or_id: str) -> Watch:
    watch = known_watch(watches, name_or_id)
    if watch.from_setting:
        raise ConflictError(f"{watch.name!r} comes from SHIMAI_WATCH; change it there", "watch_in_setting")
    return watch


def terms_of(watch: Watch) -> "list[Term]":
    return list({term: None for rule in rules_of(watch) for term in rule.required})


def watched_by(watch: Watch | None) -> Selection:
    return Selection(condition=matching(rules_of(watch)) if watch else None)
