"""Fits the network that ranks Chinese keyphrases, and cross-validates it.

Run `python -m benchmarks.fit_keyphrases FILE...`. An article's labels are its field `keyphrases`, or else
its line in keyphrase_labels.txt.
"""

import hashlib
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shimai.evaluation.keyphrases.measure import measure
from shimai.evaluation.weight_fitting import trained
from shimai.kgrank.chinese.phrase_evidence import NAMES
from shimai.kgrank.chinese.score import SHIPPED, odds_of
from shimai.kgrank.phrases import phrase_texts
from shimai.kgrank.preparation import Prepared, prepare
from shimai.kgrank.ranker import KGRank, Trace
from shimai.knowledge.loading import Knowledge
from shimai.networks import Layers, Matrix, Network, encoded
from shimai.processes import one_blas_thread
from shimai.text.normalise import normalise
from shimai_app.cli.keyphrase_input import read_articles
from streams.files import ReadOptions
from streams.parsing import fields_of

FOLDS, TOP = 5, 5
HIDDEN, EPOCHS, DECAY = 8, 15, 0.02
LABELS = Path(__file__).with_name("keyphrase_labels.txt")


class Example(NamedTuple):
    gold: list[str]
    trace: Trace  # as `shimai keyphrases` sees it
    rows: Matrix
    answers: list[bool]


class Labelled(NamedTuple):
    name: str
    knowledge: Knowledge
    examples: list[Example]


def read(path: Path, spans: dict[str, list[str]]) -> Labelled:
    texts, golds = [], []
    for record, article in read_articles([path], ReadOptions()):
        fields = fields_of(record)
        whole = f"{fields.get('title')}\n{fields.get('content')}"
        bounds = [span.split("-") for span in spans.get(hashlib.sha256(whole.encode()).hexdigest()[:10], [])]
        if gold := fields.get("keyphrases") or [whole[int(start) : int(end)] for start, end in bounds]:
            texts.append((article.title, article.content))
            golds.append(list(gold))
    learned = prepare(None, texts)
    examples = []
    for gold, trace, alone in zip(golds, _traces(learned, texts), _traces(prepare(None), texts), strict=True):
        # A stream's first articles are ranked before anything is learned, so every other one is taught so.
        taught = alone if len(examples) % 2 else trace
        phrases, rows, _ = taught.candidates
        if not isinstance(rows, dict) and taught.keyterms.terms:
            wanted = set(map(_bare, gold))
            answers = [_bare(text) in wanted for text in phrase_texts(taught.document, phrases)]
            examples.append(Example(gold, trace, rows, answers))
    return Labelled(path.name, learned.knowledge, examples)


def _bare(phrase: str) -> str:
    return normalise(phrase).lower().replace(" ", "")


def _traces(prepared: Prepared, texts: Sequence[tuple[str, str]]) -> list[Trace]:
    return list(KGRank(prepared.knowledge).trace_all(prepared.reader.read_all(texts)))


def fit(examples: Sequence[Example]) -> Layers:
    rows = np.vstack([each.rows for each in examples])
    answers = np.concatenate([each.answers for each in examples]).astype(np.bool_)
    # A rare class would be blown up by its own small spread.
    spread = np.where(rows.max(axis=0) <= 1.001, np.float32(0.5), rows.std(axis=0))
    return trained(NAMES, rows, answers, spread=spread, hidden=HIDDEN, epochs=EPOCHS, decay=DECAY)


def cross_validate(sets: Sequence[Labelled]) -> dict[str, float]:
    """F1 of each set, whose articles are ranked by networks that were not fitted on them."""
    found: dict[str, list[tuple[list[str], list[str]]]] = {each.name: [] for each in sets}
    for fold in range(FOLDS):
        others = [one for each in sets for at, one in enumerate(each.examples) if at % FOLDS != fold]
        network = Network(fit(others), NAMES)
        for each in sets:
            ranker = KGRank(each.knowledge)
            found[each.name] += [
                ([phrase.text for phrase in ranker.choose(_judged(one.trace, network), TOP)], one.gold)
                for one in each.examples[fold::FOLDS]
            ]
    return {
        name: measure([ours for ours, _ in pairs], [gold for _, gold in pairs], TOP).f1
        for name, pairs in found.items()
    }


def _judged(trace: Trace, network: Network) -> Trace:
    scores = odds_of(network, trace.candidates.evidence)
    return trace._replace(candidates=trace.candidates._replace(scores=scores))


def main(files: Sequence[str]) -> None:
    one_blas_thread()
    lines = [line.split() for line in LABELS.read_text().splitlines() if not line.startswith("#")]
    sets = [read(Path(file), {key: spans for key, *spans in lines}) for file in files]
    scores = cross_validate(sets)
    for each in sets:
        print(f"{each.name}: {len(each.examples)} articles, F1@{TOP} {scores[each.name]:.3f}")
    SHIPPED.write_bytes(encoded(fit([one for each in sets for one in each.examples])))


if __name__ == "__main__":
    main(sys.argv[1:])
