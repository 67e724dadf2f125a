import logging
from itertools import accumulate, pairwise
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from weak_ner.corpus.reading import read_corpus
from weak_ner.corpus.sentence import Label, Sentence
from weak_ner.corpus.writing import write_corpus
from weak_ner.labeling.joining import read_joined


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def plain(path, *sentences):
    """A column file, from sentences such as `Ann/B-PER left/?`. Other tokens are `O`."""
    Path(path).parent.mkdir(exist_ok=True)
    rows = [
        "".join(word.replace("/", "\t") + "\tO" * ("/" not in word) + "\n" for word in s.split()) for s in sentences
    ]
    Path(path).write_text("\n".join(rows), encoding="utf-8")
    return path


def recorded(path, *sentences, source="list"):
    read = [sentence for _, own in read_joined([plain(source, *sentences)]) for sentence in own]
    write_corpus(path, read)
    return path


def joined(*paths):
    return [sentence for _, sentences in read_joined(paths) for sentence in sentences]


def names(sentence):
    return {(" ".join(sentence.tokens[one.start : one.end]), *one.types, one.source) for one in sentence.names}


def test_a_plain_file_is_one_source_that_knows_the_types_of_the_whole_file():
    first, second = joined(plain("a.conll", "Ann/B-PER left/? for tea", "in Oslo/B-LOC|O"))
    assert first.sources == second.sources == {"a.conll": ("LOC", "PER")}
    assert first.labels == [
        Label(0, 1, ("PER",), "a.conll"),
        Label(2, 4, ("LOC", "PER"), "a.conll", optional=True, outside=True),
    ]
    assert [first.tags, second.tags] == [sentence.tags for sentence in read_corpus("a.conll")]


def test_the_sources_of_format_1_come_from_the_whole_file():
    def record(tags, *labels):
        listed = ",".join(f'{{"start":0,"end":1,"types":["{kind}"],"source":"{source}"}}' for kind, source in labels)
        return f'{{"tokens":["a","b"],"tags":{tags},"labels":[{listed}],"weak_ner_format":1}}\n'

    people, food = record('["B-PER","O"]', ("PER", "gold")), record('["B-FOOD","O"]', ("FOOD", "foods.txt"))
    Path("old.jsonl").write_text(record('["?","?"]') + people + food)
    silent, gold, weak = joined("old.jsonl")
    assert silent.sources == weak.sources == {"foods.txt": ("FOOD",), "input": ("PER",)}
    assert gold.labels[-1] == Label(1, 2, ("PER",), "gold", outside=True)
    assert weak.labels[-1] == Label(1, 2, ("PER",), "input", optional=True, outside=True)


def test_files_of_the_same_sentences_are_sources_of_one_corpus(caplog):
    caplog.set_level(logging.INFO)
    a = plain("a.conll", "Ann/B-PER eats figs", "Yes .", "Yes .", "Bo/B-PER left")
    b = plain("b.conll", "Yes .", "Ann eats figs/B-FOOD", "New text/B-FOOD")
    corpus = joined(a, b)
    assert [" ".join(sentence.tags) for sentence in corpus] == ["B-PER O B-FOOD", "O O", "O O", "B-PER O", "O B-FOOD"]
    assert ["".join(name[0] for name in sentence.sources) for sentence in corpus] == ["ab", "ab", "a", "a", "b"]
    assert corpus[0].coverage == 2 / 3
    assert "Joined to the text of a.conll: b.conll (2 of its 3 sentences)." in caplog.text


def test_other_tokens_and_sentence_ends():
    a = plain("a.conll", "Zoë left Oslo-based Acme .", "Dr .", "Bo came . It rained .")
    b = plain("b.conll", "Zoe\u0308/B-PER left Oslo/B-LOC - based Acme . Dr./B-PER Bo/I-PER came .")
    assert [names(sentence) for sentence in joined(a, b)] == [
        {("Zoë", "PER", "b.conll"), ("Oslo-based", "LOC", "b.conll")},
        {("Dr .", "PER", "b.conll")},
        {("Bo", "PER", "b.conll")},
    ]


def test_a_short_sentence_is_not_taken_for_part_of_another_text():
    a, b = plain("a.conll", "North Avelle/B-LOC is cold and far away"), plain("b.conll", "No", "Avelle/B-ORG is")
    assert [len(sentence.sources) for sentence in joined(a, b)] == [1, 1, 1]


@settings(derandomize=True, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck))
@given(st.lists(st.integers(1, 9), min_size=8), st.lists(st.integers(4, 9), min_size=1, max_size=6), st.randoms())
def test_each_name_reaches_its_word_whatever_the_cuts_the_order_and_the_gaps(lengths, other_lengths, random):
    words = [f"word{number:04}" for number in range(sum(lengths))]
    marked = [f"{word}/B-X" if random.random() < 0.3 else word for word in words]

    def cut(items, sizes):
        return [" ".join(items[a:b]) for a, b in pairwise(accumulate(sizes, initial=0)) if b <= len(items)]

    some = [sentence for sentence in cut(marked, other_lengths) if "/" in sentence]
    random.shuffle(some)
    corpus = joined(plain("a.conll", *cut(words, lengths)), plain("b.conll", *some))
    assert [token for sentence in corpus for token in sentence.tokens] == words
    found = sorted(name[0] + "/B-X" for sentence in corpus for name in names(sentence))
    assert found == sorted(word for sentence in some for word in sentence.split() if "/" in word)


def test_the_same_source_counts_once():
    text = "Ann/B-PER left", "Bo/B-PER came"
    assert joined(plain("a.conll", *text), plain("copy.conll", *text), "a.conll") == joined("a.conll")
    both = joined(recorded("all.jsonl", *text), recorded("some.jsonl", text[1]), "a.conll")
    assert [(sentence.sources, len(sentence.names)) for sentence in both] == [({"list": ("PER",)}, 1)] * 2


def test_other_sources_of_one_name_are_told_apart():
    (sentence,) = joined(plain("x/train", "Ann/B-PER Bo"), plain("y/train", "Ann Bo/B-PER"))
    assert names(sentence) == {("Ann", "PER", "x/train"), ("Bo", "PER", "y/train")}
    (sentence,) = joined(recorded("a.jsonl", "Ann/B-PER Bo"), recorded("b.jsonl", "Ann Bo/B-PER"))
    assert names(sentence) == {("Ann", "PER", "list"), ("Bo", "PER", "b.jsonl: list")}


def test_a_file_is_not_trusted_for_being_called_gold():
    assert "gold" not in joined(plain("gold", "Ann/B-PER left"))[0].sources


def test_documents_of_other_files_stay_apart():
    a, b = plain("a.conll", "-DOCSTART-", "Ann left", "So did Bo/B-PER"), plain("b.conll", "-DOCSTART-", "Cy/B-PER ran")
    write_corpus("c.jsonl", [Sentence(["Yes"], ["O"])])
    places = [(sentence.document, sentence.position) for sentence in joined(a, b, "c.jsonl")]
    assert places == [("a.conll: 1", 0), ("a.conll: 1", 1), ("b.conll: 1", 0), (None, None)]
