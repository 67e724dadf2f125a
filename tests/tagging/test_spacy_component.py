import pickle
import shutil
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import Doc

import weak_ner
from weak_ner.corpus.errors import InputError
from weak_ner.tagging.spacy_component import _set_entities


@pytest.fixture(scope="module")
def texts(fixtures):
    return ["", "  ", *(fixtures / "text.txt").read_text(encoding="utf-8").splitlines()[:12]]


@pytest.fixture(scope="module")
def nlp(archive):
    return pipeline(archive)


def pipeline(model, **config):
    nlp = spacy.blank("xx")
    nlp.add_pipe("weak_ner", config={"model": str(model), **config})
    return nlp


def entities(docs):
    return [[(e.start_char, e.end_char, e.label_, e._.confidence) for e in doc.ents] for doc in docs]


def test_entities_are_the_taggers(nlp, archive, texts):
    results = weak_ner.load(archive).tag(texts)
    expected = [[(e["start"], e["end"], e["label"], e["confidence"]) for e in one["entities"]] for one in results]
    assert sum(map(len, expected)) > 5
    assert entities(nlp.pipe(texts)) == expected


def test_pipe_tags_a_batch_at_a_time(nlp, texts, monkeypatch):
    tagger, sizes = nlp.get_pipe("weak_ner").tagger, []
    tag = tagger.tag
    monkeypatch.setattr(tagger, "tag", lambda batch, least: sizes.append(len(batch)) or tag(batch, least))
    batched = [[name[:3] for name in doc] for doc in entities(nlp.pipe(texts[:10], batch_size=4))]
    assert sizes == [4, 4, 2]
    assert batched == [[name[:3] for name in doc] for doc in entities(map(nlp, texts[:10]))]


def test_min_confidence(nlp, archive, texts):
    found = entities(nlp.pipe(texts))
    confidences = sorted(name[3] for doc in found for name in doc)
    least = confidences[len(confidences) // 2]
    assert least > confidences[0]
    kept = entities(pipeline(archive.parent, min_confidence=least).pipe(texts))
    assert kept == [[name for name in doc if name[3] >= least] for doc in found]


def test_saved_pipelines_need_no_archive(nlp, archive, texts, tmp_path):
    copy = shutil.copy(archive, tmp_path)
    original = pipeline(copy)
    (tmp_path / archive.name).unlink()
    original.to_disk(tmp_path / "pipeline")
    from_config = spacy.util.load_model_from_config(original.config)
    restored = [
        spacy.load(tmp_path / "pipeline"),
        from_config.from_bytes(original.to_bytes()),
        pickle.loads(pickle.dumps(original)),
    ]
    for one in restored:
        assert entities(one.pipe(texts)) == entities(nlp.pipe(texts))


def test_a_missing_model_is_named(tmp_path):
    with pytest.raises(InputError, match="absent.tar.gz: no such model"):
        pipeline(tmp_path / "absent.tar.gz")("text")


def test_names_widen_to_tokens_and_yield_to_earlier_entities(nlp):
    doc = Doc(nlp.vocab, ["Ann", "Lee", "left", "Ula-Bro", "Vik'de"])
    doc.set_ents([doc.char_span(0, 3, "RULE")], default="missing")
    found = [(0, 7, "PER", 0.99), (13, 16, "LOC", 0.5), (17, 20, "ORG", 0.9), (21, 24, "LOC", 0.7)]
    _set_entities(doc, [dict(zip(("start", "end", "label", "confidence"), name, strict=True)) for name in found])
    assert entities([doc]) == [[(0, 3, "RULE", None), (13, 20, "ORG", 0.9), (21, 27, "LOC", 0.7)]]
    assert doc[2].ent_iob_ == "O"


def test_spacy_finds_the_factory_without_loading_allennlp():
    code = "import spacy, sys; spacy.blank('xx').add_pipe('weak_ner'); print({'allennlp', 'numba'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
