import json

import pytest

from weak_ner.corpus.schemes import TagReader

BIO = "B-PER I-PER I-PER B-PER O B-creative-work I-creative-work B-PER"


@pytest.fixture(params=["columns", "json"])
def tags_read(request, read):
    def tags_read(line):
        tags = line.split()
        if request.param == "json":
            return " ".join(read(json.dumps({"tokens": ["w"] * len(tags), "tags": tags}))[0][1])
        return " ".join(read("".join(f"w\t{tag}\n" for tag in tags))[0][1])

    return tags_read


@pytest.mark.parametrize(
    "tags",
    [
        BIO,
        "I-PER I-PER I-PER B-PER O I-creative-work I-creative-work I-PER",
        "B-PER I-PER E-PER S-PER O B-creative-work E-creative-work S-PER",
        "B-PER I-PER L-PER U-PER O B-creative-work L-creative-work U-PER",
        "B-PER M-PER E-PER S-PER O B-creative-work E-creative-work S-PER",
        "I-PER I-PER E-PER I-PER O I-creative-work I-creative-work I-PER",
        "b-per i-per I-PER B-PER o B-creative-work I-creative-work B-Per",
        "B_PER I_PER I_PER B_PER O B_creative-work I_creative-work B_PER",
    ],
    ids=["BIO", "IOB1", "BIOES", "BIOUL", "BMES", "IOE", "case", "underscore"],
)
def test_every_scheme_gives_the_same_spans(tags_read, tags):
    assert tags_read(tags) == BIO


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("PER PER O LOC PER", "B-PER I-PER O B-LOC B-PER"),
        ("B-PER TIM TIM O B-TIM TIM", "B-PER B-TIM I-TIM O B-TIM I-TIM"),
        ("O I-PER I-PER I-LOC UNK I-LOC", "O B-PER I-PER B-LOC ? B-LOC"),
        ("O B-A｜B B-" + "㎡" * 60, "O B-A｜B B-" + "㎡" * 60),
        ("B I O B", "B-ENTITY I-ENTITY O B-ENTITY"),
        ("B-NT I-NT UN B-PER", "B-? I-? ? B-PER"),
        ("B-NT I-NT UNK O", "B-NT I-NT ? O"),
        ("B-? I-? B-?|O I-?|O B-A|B-B I-A|I-B I-B|O ?", "B-? I-? B-?|O I-?|O B-A|B-B I-A|I-B I-B|O ?"),
        ("O I-A|I-B I-A", "O B-A|B-B I-A"),
        ("B-A I-? I-B I-A|I-B I-A", "B-A I-? B-B I-A|I-B B-A"),
    ],
)
def test_bare_tags_stray_insides_and_masks(tags_read, tags, expected):
    assert tags_read(tags) == expected


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("PER-B PER-I PER-B O LOC-S LOC-B LOC-E", "B-PER I-PER B-PER O B-LOC B-LOC I-LOC"),
        ("PER_B PER_I - LOC_B", "B-PER I-PER O B-LOC"),
        ("B-PER O VITAMIN-E", "B-PER O B-VITAMIN-E"),
        ("B_PS I I O B_LC I", "B-PS I-PS I-PS O B-LC I-LC"),
        ("O B-ORG,B-LOC I-ORG,I-LOC", "O B-LOC|B-ORG I-LOC|I-ORG"),
        ("B-PER _ _ B-LOC", "B-PER O O B-LOC"),
        ("B-PER _ O", "B-PER ? O"),
    ],
)
def test_other_spellings_of_tags(tags_read, tags, expected):
    assert tags_read(tags) == expected


def test_a_model_may_put_the_type_first():
    labels = ["O", "PER-B", "PER-I"]
    assert TagReader(labels).read(labels) == ["O", "B-PER", "I-PER"]
