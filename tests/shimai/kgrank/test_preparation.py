import json

from shimai.folder import DataFolder
from shimai.kgrank.preparation import FEWEST_FOR_VECTORS, prepare
from shimai.knowledge.learning import learn
from shimai.knowledge.snapshots import latest_snapshot, save_snapshot
from shimai_app.cli.commands.server_commands import SAMPLE
from tests.shimai.kgrank.documents import frequency, tagged


def test_texts_add_to_what_the_folder_has_learned_and_leave_it_unchanged(tmp_path):
    folder = DataFolder(tmp_path)
    save_snapshot(folder, 1, learn([tagged("walrus")] * 3, vectors=False))
    knowledge = prepare(folder, [("", "The walrus slept."), ("", "The okapi ran.")]).knowledge
    assert frequency(knowledge.snapshot, "walrus") == (4, 5)
    assert latest_snapshot(folder) == 1
    assert frequency(prepare(folder).knowledge.snapshot, "walrus") == (3, 3)


def test_vectors_are_trained_only_on_enough_texts():
    texts = [("", "The walrus met the okapi.")] * FEWEST_FOR_VECTORS
    assert prepare(None, texts).knowledge.vectors.row("walrus") >= 0
    assert prepare(None, texts[1:]).knowledge.vectors is None


def test_one_text_alone_teaches_nothing():
    assert prepare(None, [("", "The walrus slept.")]).knowledge.snapshot.document_count == 0


def test_a_text_that_is_not_read_again_is_as_it_would_be_read():
    texts = [(each["title"], each["content"]) for each in map(json.loads, SAMPLE.read_bytes().splitlines())]
    reader, knowledge = prepare(None, texts)
    again = list(knowledge.reader(None).read_all(texts))
    assert 0 < len(reader.known) < len(set(texts))
    assert any(knowledge.names.keys() & document.words for document in reader.known.values())
    assert again != list(prepare(None).reader.read_all(texts))
    assert list(reader.read_all(texts)) == again
