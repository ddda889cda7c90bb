"""Choosing the back end that readers use."""

import os

from indexer.catalog import Catalog
from indexer.sqlite.folder_catalog import SqliteCatalog
from shimai.folder import DataFolder


def uses_search_server() -> bool:
    return bool(os.environ.get("SHIMAI_ELASTICSEARCH_URL"))


def open_catalog(folder: DataFolder) -> Catalog:
    """The search server if one is named, else the folder's SQLite file."""
    if not uses_search_server():
        return SqliteCatalog(folder)
    from indexer.elastic.server import connect
    from indexer.elastic.server_catalog import ElasticCatalog

    return ElasticCatalog(connect(), folder)
