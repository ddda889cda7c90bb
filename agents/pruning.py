"""Removing old articles from both back ends."""

from contextlib import closing

from agents.posting import holds_the_events, submit_command, uses_kafka
from indexer.opening import uses_search_server
from indexer.sqlite.database import open_database
from indexer.sqlite.prune import count_older
from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from shimai.retention import Prune


def count_prunable(folder: DataFolder, before: float) -> int | None:
    """None if the owner's folder is elsewhere."""
    if not holds_the_events(folder):
        return None
    with closing(open_database(folder)) as db:
        return count_older(db, before)


def prune_articles(folder: DataFolder, before: float) -> bool:
    """Whether it is done already. On Kafka the removals reach the search server as decisions."""
    is_done = submit_command(folder, Prune(before))
    if uses_search_server() and not uses_kafka():
        if not is_done:
            raise ShimaiError(
                "the running owner will remove them from the data folder; after that, run `shimai reindex` "
                "to remove them from the search server"
            )
        from agents.mirroring import copy_all_decisions

        copy_all_decisions(folder)
    return is_done
