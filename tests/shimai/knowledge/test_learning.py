import math
import os
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shimai.folder import DataFolder
from shimai.knowledge.learning import learn, learn_snapshot, snapshots_due
from shimai.knowledge.loading import PRIOR_DOCUMENTS, Knowledge, load_knowledge
from shimai.knowledge.prior import prior_idf
from shimai.knowledge.snapshots import REMEMBERED_DOCUMENTS, SNAPSHOTS_KEPT, latest_snapshot, save_snapshot
from shimai.text.document import Document
from shimai.text.stems import stem
from tests.shimai.kgrank.documents import frequency
from tests.shimai.knowledge.graphs import small_graph


def document(terms, language="zh"):
    return Document(
        language=language,
        headline="",
        lead="",
        credited_outlet="",
        words=terms,
        terms=terms,
        joined="".join(terms),
        sentence_starts=[0, 0],
        mentions=[],
        search_text="",
        spelling=None,
        tokens=None,
    )


def two_topics():
    chance = np.random.default_rng(0)
    return [document([f"{topic}{n}" for n in chance.integers(0, 150, 60)]) for topic in "甲乙" * 100]


def test_with_no_snapshot_idf_is_the_prior_and_there_are_no_vectors(tmp_path):
    knowledge = load_knowledge(DataFolder(tmp_path))
    assert knowledge.idf(["地震"]) == pytest.approx([7.06], abs=0.01)  # jieba's own figure
    common, rare, unknown = knowledge.idf([stem("years"), stem("hurricanes"), "zzyzx"])
    assert common < rare < unknown
    assert knowledge.vectors is None and not knowledge.names


def test_loading_imports_no_slow_library():
    script = (
        "import sys; from shimai.knowledge import learning, loading; loading.load_knowledge(None);"
        "print({'gensim', 'jieba', 'scipy', 'textblob'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_the_stream_and_the_prior_count_equally_at_the_stated_size():
    documents = [document(["地震", "地震"] if n < 50 else ["其他"]) for n in range(PRIOR_DOCUMENTS)]
    knowledge = Knowledge(small_graph(), learn(documents, vectors=False))
    own = math.log((PRIOR_DOCUMENTS + 1) / 50.5)
    assert knowledge.idf(["地震"]) == pytest.approx([(own + prior_idf()("地震")) / 2])


def test_a_term_is_counted_among_the_documents_of_its_language():
    snapshot = learn([document(["地震"])] * 9 + [document(["quak"], "en")] * 2, vectors=False)
    assert [frequency(snapshot, term) for term in ("地震", "quak", "flood", "洪水")] == [
        (9, 9),
        (2, 2),
        (0, 2),
        (0, 9),
    ]


@given(st.lists(st.lists(st.sampled_from(["甲", "乙", "丙", ""]))), st.integers(0, 5))
def test_counts_carry_over_from_snapshot_to_snapshot(texts, split):
    documents = list(map(document, texts))
    snapshot = learn(documents[split:], vectors=False, earlier=learn(documents[:split], vectors=False))
    for term in "甲乙丙":
        assert frequency(snapshot, term) == (sum(term in text for text in texts), len(texts))


def test_old_counts_fade():
    old = learn([document(["旧"])] * (2 * REMEMBERED_DOCUMENTS) + [document(["罕"])], vectors=False)
    snapshot = learn([document(["新"])], vectors=False, earlier=old)
    assert frequency(snapshot, "旧")[0] == pytest.approx(REMEMBERED_DOCUMENTS, abs=1)
    assert frequency(snapshot, "罕")[0] == 0


def test_vectors_put_the_words_of_one_topic_together():
    vectors = learn(two_topics()).vectors
    first, second = (vectors.matrix[[vectors.row(f"{topic}{n}") for n in range(150)]] for topic in "甲乙")
    assert (first @ first.T).mean() > 0.5 > 0 > (first @ second.T).mean()
    assert np.linalg.norm(first, axis=1) == pytest.approx(1, abs=1e-5)
    assert vectors.row("丙") == -1


@pytest.mark.parametrize("texts", [[], [[]], [["甲", "乙"]]])
def test_too_little_text_gives_no_vectors(texts):
    assert learn(map(document, texts)).vectors is None


def test_a_snapshot_is_the_same_in_every_process(tmp_path):
    script = (
        "import sys, pathlib; from shimai.folder import DataFolder;"
        "from shimai.knowledge.learning import learn_snapshot;"
        "texts = [('地震救援', f'法国总统马克龙{n}日慰问灾区。') for n in range(30)];"
        "learn_snapshot(DataFolder(pathlib.Path(sys.argv[1])), 2, texts)"
    )
    for seed in "12":
        subprocess.check_call(
            [sys.executable, "-c", script, tmp_path / seed], env=os.environ | {"PYTHONHASHSEED": seed}
        )
    first, second = (path.read_bytes() for path in tmp_path.rglob("000002.bin"))
    assert first == second
    assert load_knowledge(DataFolder(tmp_path / "1")).vectors.row("地震") >= 0


def test_a_snapshot_learned_again_does_not_count_its_sample_twice(tmp_path):
    folder = DataFolder(tmp_path)
    for _ in range(2):
        learn_snapshot(folder, 1, [("地震", "发生地震。")])
    assert frequency(load_knowledge(folder).snapshot, "地震") == (1, 1)
    assert load_knowledge(folder, 0).snapshot.document_count == 0


def test_old_snapshots_go_without_breaking_a_worker_that_has_one_open(tmp_path):
    folder = DataFolder(tmp_path)
    assert latest_snapshot(folder) == 0
    save_snapshot(folder, 1, learn([document(["甲"])], vectors=False))
    worker = load_knowledge(folder)
    for number in range(2, 12):
        save_snapshot(folder, number, learn([], vectors=False))
    assert latest_snapshot(folder) == 11
    assert len(list(folder.snapshots.iterdir())) == SNAPSHOTS_KEPT
    assert frequency(worker.snapshot, "甲") == (1, 1)


def test_snapshots_are_spaced_geometrically_and_then_evenly():
    steps = [
        after
        for before, after in pairwise(range(0, 70_000, 100))
        if snapshots_due(after) > snapshots_due(before)
    ]
    assert steps == [1_000, 4_000, 16_000, 32_000, 48_000, 64_000]
