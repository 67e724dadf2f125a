import random

import pytest

import weak_ner
from weak_ner.corpus.errors import InputError
from weak_ner.corpus.reading import read_corpus
from weak_ner.corpus.sentence import Label, Sentence
from weak_ner.corpus.tags import spans_of, tags_of
from weak_ner.corpus.writing import write_corpus
from weak_ner.review.suggestions.opinions import consult
from weak_ner.review.suggestions.survey import suggest


@pytest.fixture(scope="module")
def tagger(archive):
    return weak_ner.load(archive)


@pytest.fixture(scope="module")
def corpus(fixtures):
    return list(read_corpus(fixtures / "corpus" / "train.jsonl"))


def test_opinions_agree_with_the_tagger(tagger, corpus):
    tokens = [sentence.tokens for sentence in corpus[:50]]
    tagged = tagger.label_tokens(tokens)
    sentences = [Sentence(own, ["?"] * len(own), labels=names) for own, names in zip(tokens, tagged, strict=True)]
    assert any(tagged)
    for opinion, names in zip(consult(tagger, "", sentences), tagged, strict=True):
        assert opinion.names == [(name.start, name.end, *name.types) for name in names]
        assert [chance for _, chance in opinion.labels] == pytest.approx([name.confidence for name in names], abs=1e-4)


def test_only_weak_labels_that_insist_on_a_known_type_are_judged(tagger):
    known = (tagger.types[0],)
    labels = [
        Label(0, 1, known, "gold"),
        Label(0, 1, known, "list"),
        Label(1, 2, (), "anchor"),
        Label(2, 3, known, "list", optional=True),
        Label(3, 4, ("FOOD",), "list"),
        Label(5, 6, known, "list"),
        Label(5, 6, known, "gold", outside=True),
        Label(1, 4, known, "model", outside=True),
        Label(4, 5, known, "list"),
    ]
    (opinion,) = consult(tagger, "", [Sentence(list("abcdef"), ["?"] * 6, labels=labels)])
    assert [label for label, _ in opinion.labels] == labels[-1:]


def test_spoilt_labels_and_hidden_names_are_found(tagger, corpus, tmp_path):
    draw, sentences, spoilt, hidden = random.Random(0), [], set(), set()
    for line, sentence in enumerate(corpus, 1):
        spans = []
        for span in spans_of(sentence.tags):
            words = tuple(sentence.tokens[span.start : span.end])
            if sum(map(ord, words[0])) % 3 == 0:
                hidden.add((words, span.label))
                continue
            if draw.random() < 0.1:
                span = span._replace(label=draw.choice([name for name in tagger.types if name != span.label]))
                spoilt.add((line, span.start))
            spans.append(span)
        sentences.append(Sentence(sentence.tokens, tags_of(spans, len(sentence.tokens), "?")))
    write_corpus(tmp_path / "weak.jsonl", sentences)
    found = suggest(tagger, [str(tmp_path / "weak.jsonl")], count=10)
    assert sum((opinion.sentence.line, label.start) in spoilt for _, label, opinion in found.labels) >= 7
    assert sum((tuple(one.example.tokens[one.start : one.end]), one.type) in hidden for one in found.names) >= 7


def test_sentences_labelled_by_hand_are_left_out(tagger, fixtures):
    export = str(fixtures / "names" / "export.jsonl")
    unlabelled = {tuple(one.tokens) for one in read_corpus(export) if set(one.tags) == {"?"}}
    found = suggest(tagger, [export], [export])
    assert {tuple(one.sentence.tokens) for one in found.to_label} == unlabelled
    assert not found.labels
    gold = str(fixtures / "gold.conll")
    with pytest.raises(InputError, match="no sentence left"):
        suggest(tagger, [gold], [gold])
