"""Sources with known faults label synthetic text, and the estimates must find those faults."""

import json
import random

import numpy as np
import pytest

import weak_ner
from weak_ner.corpus.tags import TagSet
from weak_ner.learning.letter_case import LetterCase
from weak_ner.learning.reliability.measurement import measure
from weak_ner.learning.reliability.rates import source_rates
from weak_ner.plugin.reader import WeakCorpusReader

CUES = {"PER": ("doctor", "said"), "LOC": ("near", "lies")}
OTHER = {"PER": "LOC", "LOC": "PER"}


def make_text(size=3000, seed=0):
    """Sentences as pairs of word and type. Only its neighbours tell a name's type, and nothing has a capital."""
    draw = random.Random(seed)
    words = list(dict.fromkeys("".join(draw.choices("bdegiklmnorstu", k=6)) for _ in range(1500)))
    names, plain = {"PER": words[:600], "LOC": words[600:1200]}, words[1200:]

    def sentence():
        kind = draw.choice(list(CUES))
        before, after = ([(word, None) for word in draw.choices(plain, k=draw.randint(1, 4))] for _ in range(2))
        return [*before, (CUES[kind][0], None), (draw.choice(names[kind]), kind), (CUES[kind][1], None), *after]

    return [sentence() for _ in range(size)]


TEXT = make_text()


def careless(missed=0.0, confused=0.0, seed=1):
    draw = random.Random(seed)
    return lambda word, kind: kind and draw.random() >= missed and (OTHER[kind] if draw.random() < confused else kind)


def name_list(low, high):
    """It always finds the names whose lot falls between these shares, and never another."""
    return lambda word, kind: low <= random.Random(word).random() < high and kind


def useless(seed=2):
    draw = random.Random(seed)
    return lambda word, kind: draw.random() < 0.12 and draw.choice(list(CUES))


@pytest.fixture
def labelled(tmp_path):
    def write(name, source, text=TEXT):
        rows = ("".join(f"{w} {f'B-{kind}' if (kind := source(w, t)) else 'O'}\n" for w, t in one) for one in text)
        (tmp_path / name).write_text("\n".join(rows))
        return str(tmp_path / name)

    return write


@pytest.fixture
def measured(labelled):
    def run(gold=(), text=TEXT, **sources):
        paths = {"weak": [labelled(name, source, text) for name, source in sources.items()]}
        paths["gold"] = [labelled("truth", careless(), gold)] if gold else []
        corpus = WeakCorpusReader().read_flat(paths, for_training=True)
        corpus.index_with(TagSet(["LOC", "PER"]))
        measurement = measure(corpus, LetterCase(corpus), seed=0)
        return source_rates(corpus, measurement), measurement, corpus

    return run


def figures(rates, source, key):
    return [one[key] for one in rates[source].values()]


@pytest.mark.parametrize("share", [0, 0.3, 0.6, 0.9])
def test_the_share_of_names_that_is_missed_at_random_is_found(measured, share):
    rates, *_ = measured(model=careless(missed=share))
    assert figures(rates, "model", "missed") == pytest.approx([share] * 2, abs=0.08)
    assert max(figures(rates, "model", "wrong")) < 0.05


def test_so_is_the_share_that_a_list_lacks(measured):
    rates, *_ = measured(listed=name_list(0, 0.4))
    assert figures(rates, "listed", "missed") == pytest.approx([0.6] * 2, abs=0.15)


@pytest.mark.parametrize("share", [0.1, 0.25])
def test_the_share_of_wrong_types_is_found(measured, share):
    rates, *_ = measured(model=careless(confused=share))
    assert figures(rates, "model", "wrong") == pytest.approx([share] * 2, abs=0.08)


def test_a_useless_source_is_found_out_and_its_copy_does_not_vouch_for_it(measured):
    same, draw = useless(), random.Random(3)
    copy = lambda *token: (label := same(*token)) and draw.random() < 0.95 and label  # noqa: E731
    rates, measurement, corpus = measured(good=careless(missed=0.3), noise=useless(), copy=copy)
    assert max(figures(rates, "good", "wrong")) < 0.1
    assert min(figures(rates, "noise", "wrong") + figures(rates, "copy", "wrong")) > 0.85
    is_name = np.array([kind is not None for sentence in TEXT for _, kind in sentence])
    assert (measurement.beliefs[corpus.pattern_ids[~is_name], 0] > 0.5).all()


def with_numbers(kind):
    """Each sentence ends with three numbers, of which the first is of this type."""
    draw = random.Random(4)
    return [[*one, *((str(draw.randrange(10**5)), own) for own in (kind, None, None))] for one in TEXT]


def test_claims_that_are_most_of_a_type_are_not_right_for_that(measured):
    draw = random.Random(5)
    eager = lambda word, kind: kind or word.isdigit() and draw.random() < 0.4 and "LOC"  # noqa: E731
    rates, *_ = measured(text=with_numbers(None), careful=careless(missed=0.3), eager=eager)
    assert rates["eager"]["LOC"]["wrong"] == pytest.approx(1.2 / 1.7, abs=0.15)
    assert max(figures(rates, "careful", "wrong")) < 0.1


def test_a_rule_is_not_wrong_for_finding_another_kind_of_name_than_two_lists_agree_on(measured):
    def listing(share):
        return lambda word, kind: not word.isdigit() and name_list(0, share)(word, kind)

    lists = {"first": listing(1), "second": listing(0.7)}
    rates, *_ = measured(text=with_numbers("LOC"), rule=lambda word, kind: word.isdigit() and kind, **lists)
    assert rates["rule"]["LOC"]["wrong"] < 0.1


def test_lists_that_never_agree_are_both_believed(measured):
    rates, *_ = measured(first=name_list(0, 0.4), second=name_list(0.4, 0.8))
    assert max(figures(rates, "first", "wrong") + figures(rates, "second", "wrong")) < 0.15


def test_gold_shows_a_mistake_that_the_text_cannot_and_more_gold_shows_it_better(measured):
    def wrong(size):
        rates, *_ = measured(TEXT[:size], swapped=careless(confused=1))
        return np.mean(figures(rates, "swapped", "wrong"))

    assert wrong(0) < 0.05 < wrong(4) < wrong(30) < wrong(300) > 0.95


def test_a_list_of_the_golds_own_names_is_taken_to_miss_every_new_one(measured):
    gold = TEXT[:300]
    own = {word for sentence in gold for word, kind in sentence if kind}
    _, measurement, corpus = measured(gold, listed=lambda word, kind: word in own and kind)
    assert measurement.may_be_missed[corpus.pattern_ids[-1]].tolist() == [1, 1]


def test_training_ignores_a_useless_source_and_saves_its_table(labelled, small_config, train_config):
    weak = [labelled("good", careless(missed=0.7), TEXT[:1500]), labelled("noise", useless(), TEXT[:1500])]
    folder = train_config(small_config("best", 8, train_data_path={"weak": weak}, validation_data_path=None))
    unseen = make_text(100, seed=1)
    results = weak_ner.load(folder).tag_tokens([[word for word, _ in sentence] for sentence in unseen])
    expected = [[f"B-{kind}" if kind else "O" for _, kind in sentence] for sentence in unseen]
    assert sum(result["tags"] == tags for result, tags in zip(results, expected, strict=True)) >= 90
    assert json.loads((folder / "reports.json").read_text())["sources"]["noise"]["PER"]["wrong"] > 0.7


def test_a_list_of_one_word_is_not_wrong_for_being_unlike_another_sources_names(labelled):
    draw = random.Random(3)
    text = [[*one, ("nearby", "LOC")] if draw.random() < 0.2 else one for one in TEXT]
    sources = {
        "rule": lambda word, kind: word != "nearby" and kind,
        "list": lambda word, kind: word == "nearby" and kind,
    }
    paths = {"weak": [labelled(name, source, text) for name, source in sources.items()]}
    corpus = WeakCorpusReader().read_flat(paths, for_training=True)
    corpus.index_with(TagSet(["LOC", "PER"]))
    assert source_rates(corpus, measure(corpus, LetterCase(corpus), seed=0))["list"]["LOC"]["wrong"] < 0.2
