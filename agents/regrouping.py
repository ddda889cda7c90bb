"""Grouping a folder's stored articles again by the present method."""

from contextlib import closing
from typing import NamedTuple

from agents.posting import submit_command, uses_kafka
from indexer.opening import uses_search_server
from indexer.sqlite.census import Census, count_groups, count_moved, homes
from indexer.sqlite.database import open_database
from shimai.folder import DataFolder
from shimai.retention import Regroup


class Findings(NamedTuple):
    articles: int
    moved: int  # articles that are now in another event, or in none, or newly in one
    before: Census
    after: Census


def regroup_articles(folder: DataFolder) -> Findings | None:
    """None if it is left to the running owner, which also tells the search server."""
    if uses_kafka():
        submit_command(folder, Regroup())
        return None
    with closing(open_database(folder)) as db:
        before, old_homes = count_groups(db), homes(db)
        if not submit_command(folder, Regroup()):
            return None
        findings = Findings(len(old_homes), count_moved(db, old_homes), before, count_groups(db))
    if uses_search_server():
        from agents.mirroring import copy_all_decisions

        copy_all_decisions(folder)
    return findings
