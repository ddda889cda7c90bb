"""The BM25 engines on which queries are evaluated."""

import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager

import numpy as np
from rank_bm25 import BM25Okapi

from indexer.catalog import Catalog
from indexer.elastic.layout import INDICES, VERSION, survey
from indexer.elastic.reindex import reindex
from indexer.elastic.server import Server
from indexer.elastic.server_catalog import ElasticCatalog
from indexer.elastic.server_settings import ServerSettings
from indexer.querying import query_words
from indexer.selection import HasWords, Selection
from indexer.sqlite.fulltext import K1, B
from shimai.environment import read_environment
from shimai.evaluation.retrieval import Search
from shimai.folder import DataFolder
from shimai.text.search_terms import SearchSegmenter


class _LuceneIdf(BM25Okapi):  # type: ignore[misc]
    """Okapi's own IDF is zero for a term in half the articles, which then finds nothing."""

    def _calc_idf(self, holders: dict[str, int]) -> None:
        self.idf = {term: np.log1p((self.corpus_size - n + 0.5) / (n + 0.5)) for term, n in holders.items()}


def reference_search(terms_by_id: dict[str, list[str]], segmenter: SearchSegmenter) -> Search:
    """rank-bm25, which shares no code with the product's engines."""
    if not any(terms_by_id.values()):  # it would divide by their mean length
        return lambda query, limit: []
    ids, index = list(terms_by_id), _LuceneIdf(terms_by_id.values(), k1=K1, b=B)

    def search(query: str, limit: int) -> list[str]:
        scores = index.get_scores(query_words(segmenter, query))
        return [ids[at] for at in np.argsort(-scores, kind="stable")[:limit] if scores[at] > 0]

    return search


def catalog_search(catalog: Catalog) -> Search:
    """By words alone, as the reference is. A baseline's headline is no term to be found whole."""

    def search(query: str, limit: int) -> list[str]:
        words = query_words(catalog.segmenter(), query)
        found = catalog.search(Selection(condition=HasWords(words, every=False)), words, limit)
        return [hit.article.id for hit in found.hits]

    return search


@contextmanager
def scratch_server() -> Iterator[Server]:
    """The server that the environment names, under a prefix of its own that is cleared afterwards."""
    settings = read_environment(ServerSettings)
    # It starts with the user's prefix, to which their credentials may be confined.
    prefix = f"{settings.prefix}-evaluation-{secrets.token_hex(4)}"
    with closing(Server(settings.model_copy(update={"prefix": prefix}))) as server:
        survey(server)  # a server that is down should be known before the long part
        try:
            yield server
        finally:
            for index in survey(server):
                server.request("DELETE", f"/{index.name}")
            for name in INDICES:
                template = f"/_index_template/{prefix}-{name}-v{VERSION}"
                server.request("DELETE", template, tolerate="index_template_missing_exception")


def server_search(server: Server, folder: DataFolder) -> Search:
    """Copies the folder to the server."""
    reindex(server, folder)
    return catalog_search(ElasticCatalog(server, folder))
