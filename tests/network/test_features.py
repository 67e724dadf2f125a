import json
import subprocess
import sys

import numpy as np

from weak_ner.network.batch import Batch
from weak_ner.network.features import (
    EDGE,
    MAX_CHARACTERS,
    UNKNOWN_CHARACTER,
    BigramFeatures,
    CharacterFeatures,
    Featuriser,
    PieceFeatures,
    ShapeFeatures,
    WordFeatures,
)


def batch_of(*sentences):
    return next(Batch.all_of([sentence.split(" ") for sentence in sentences], len(sentences)))[1]


def test_pairs_seen_twice_have_their_own_ids_and_the_rest_share_one():
    features = BigramFeatures.counted([batch_of("a b c", "a b d", "b a b a")], size=5, rare_dropout=4)
    ab, ba, _, bc, cx, _ = features(batch_of("a b a b c x"))[0][0].tolist()
    assert bc == cx == 5
    assert len({ab, ba, 5}) == 3


def test_a_capital_is_told_apart_by_how_common_the_word_is_in_lower_case():
    the, of, oslo, rome, lower, number = ShapeFeatures(["the", "of", "Oslo"])(batch_of("The Of Oslo Rome oslo 12"))[0]
    assert (the, oslo) == (of, rome)
    assert len({the, oslo, lower, number}) == 4


def test_spelling_marks_edges_and_unseen_characters_and_cuts_long_words():
    ids, lengths = CharacterFeatures("ab")(batch_of(f"aba 京😀 {'a' * 50}{'b' * 50}"))
    a, b, half = 2, 3, MAX_CHARACTERS // 2
    assert [word[:length].tolist() for word, length in zip(ids, lengths, strict=True)] == [
        [EDGE, a, b, a, EDGE],
        [EDGE, UNKNOWN_CHARACTER, UNKNOWN_CHARACTER, EDGE],
        [EDGE, *[a] * half, *[b] * half, EDGE],
    ]


def test_accents_are_read_alike_however_they_were_typed():
    assert WordFeatures(["", "?", "\u00e9"])(batch_of("e\u0301 \u00e9 e"))[0].tolist() == [2, 2, 1]


def test_a_featuriser_survives_json():
    def split(words):
        return [list(word.encode()) for word in words]

    batch = batch_of("Ann left Oslo", "Ann left")
    features = {
        "words": WordFeatures(["", "?", "ann"], lowercase=True),
        "characters": CharacterFeatures("Aln", 2),
        "shapes": ShapeFeatures(["ann"]),
        "bigrams": BigramFeatures.counted([batch], 3, 4),
        "pieces": PieceFeatures(split, 8, [1], [2, 3], 0, 4),
    }
    copy = Featuriser.from_json(json.loads(json.dumps(Featuriser(features).to_json())), split)
    np.testing.assert_equal(copy(batch), Featuriser(features)(batch))
    assert {array.dtype for array in copy(batch).values()} == {np.dtype(np.int64)}


def test_the_featuriser_and_the_tagger_need_no_torch():
    code = "import sys, weak_ner.network.features, weak_ner.tagging.tagger; print({'torch', 'numba'} & {*sys.modules})"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
