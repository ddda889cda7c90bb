"""The experiment of `shimai evaluate retrieval`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from indexer.engines import catalog_search, reference_search, scratch_server, server_search
from indexer.sqlite.folder_catalog import SqliteCatalog
from shimai.errors import ShimaiError
from shimai.evaluation.agreement import SIZEABLE
from shimai.evaluation.corpus import Text
from shimai.evaluation.groups import Group
from shimai.evaluation.labelled import Labelled, Level, split, truth_at, truth_of
from shimai.evaluation.lda import lda_groups
from shimai.evaluation.picture import Picture, reordered, with_columns
from shimai.evaluation.recipe import NOISE, Recipe, follow_recipe
from shimai.evaluation.retrieval import EventResult, Search, queries_by_event, score_event, targets_of
from shimai.evaluation.true_titles import display_names
from shimai.events.records import Query
from shimai.folder import DataFolder
from shimai_app.evaluation.labels import NO_LABELS
from shimai_app.evaluation.scratch import Reading, groups_in, run_pipeline, scratch_folder

Queries = Mapping[str, Sequence[Query]]  # by true event


class Comparison(Struct, frozen=True, kw_only=True):
    level: Level
    seen: int
    unseen: int
    left_out: int  # true events with all their articles on one side
    names: dict[str, str]
    results: dict[str, dict[str, list[EventResult]]]  # by engine, then by method
    pictures: dict[str, Picture]  # by method, where there is anything to show


def evaluate_retrieval(
    articles: Sequence[Labelled],
    level: Level,
    engines: Sequence[str],
    users: DataFolder | None,
    baselines: bool,
    on_stage: Callable[[str], None],
) -> Comparison:
    """At the level of stories, they stand in for events throughout."""
    labels = truth_at(level, articles)
    articles = [replace(each, event=labels.get(each.article.id)) for each in articles]
    true_events = set(labels.values())
    if not true_events:
        raise ShimaiError(NO_LABELS)
    seen, unseen = sides = split(articles)
    targets, truth = targets_of(sides), truth_of(seen)
    if not targets:
        raise ShimaiError("no event has articles on both sides of the 80/20 split; label more of each event")

    with ExitStack() as stack:
        folder = stack.enter_context(scratch_folder(users))
        reading = Reading(folder)
        on_stage(f"Indexing the {len(unseen):,} unseen articles.")
        searches = dict(_open_engines(engines, unseen, users, reading, stack))
        on_stage(f"Finding events and queries in the other {len(seen):,}.")
        run_pipeline(folder, seen)
        events = groups_in(folder, level)
        methods: dict[str, Queries] = {"shimai": queries_by_event(truth, events)}
        texts = reading.texts(seen)
        titles = reading.titles(texts, truth)
        pictures = {}
        if baselines:
            on_stage("Running the baselines.")
            recipe = follow_recipe(texts, len(titles))
            for method, groups in (recipe.groups | {"lda": lda_groups(texts, len(titles))}).items():
                methods[method] = queries_by_event(truth, groups)
            methods["titles"] = {event: [Query(title)] for event, title in titles.items()}
            pictures = _pictures(recipe, texts, events)
        on_stage("Searching.")
        results = {
            engine: {
                method: [score_event(each, queries.get(each.event, []), searches[engine]) for each in targets]
                for method, queries in methods.items()
            }
            for engine in engines
        }
    return Comparison(
        level=level,
        seen=len(seen),
        unseen=len(unseen),
        left_out=len(true_events) - len(targets),
        names=display_names(titles),
        results=results,
        pictures=pictures,
    )


def _open_engines(
    engines: Sequence[str],
    unseen: Sequence[Labelled],
    users: DataFolder | None,
    reading: Reading,
    stack: ExitStack,
) -> Iterator[tuple[str, Search]]:
    """Each holds the unseen articles alone, until `stack` closes."""
    server = stack.enter_context(scratch_server()) if "elasticsearch" in engines else None
    if "rank-bm25" in engines:
        yield "rank-bm25", reference_search(reading.search_terms(unseen), reading.segmenter)
    if server or "embedded" in engines:
        folder = stack.enter_context(scratch_folder(users))
        run_pipeline(folder, unseen)
        yield "embedded", catalog_search(stack.enter_context(closing(SqliteCatalog(folder))))
        if server:
            yield "elasticsearch", server_search(server, folder)


def _pictures(recipe: Recipe, texts: Sequence[Text], events: Sequence[Group]) -> dict[str, Picture]:
    """The product's events are drawn on the recipe's matrix too."""
    if not recipe.matrix.nnz:
        return {}
    sizeable = [event for event in events if len(event.article_ids) >= SIZEABLE]
    position = {member: at for at, event in enumerate(sizeable) for member in event.article_ids}
    rows = np.array([position.get(text.id, NOISE) for text in texts])
    ours = with_columns(recipe.matrix, rows)
    partitions = recipe.partitions | {"shimai": ours}
    return {name: drawn for name, each in partitions.items() if (drawn := reordered(recipe.matrix, each))}
