import bz2
import gzip
import lzma

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from weak_ner.corpus import files
from weak_ner.corpus.errors import InputError
from weak_ner.corpus.formats.columns import reader as columns
from weak_ner.corpus.reading import read_corpus, read_inputs
from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.writing import to_columns

CLEAN = "José\tB-PER\nMüller\tI-PER\nvisitó\tO\nSão\tB-LOC\nVerim\tI-LOC\n\nEl\tO\ncafé\tO\ncerró\tO\n"
EXPECTED = [
    (["José", "Müller", "visitó", "São", "Verim"], ["B-PER", "I-PER", "O", "B-LOC", "I-LOC"]),
    (["El", "café", "cerró"], ["O", "O", "O"]),
]
SAME = {
    "clean": CLEAN,
    "BOM": CLEAN.encode("utf-8-sig"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "UTF-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "no final newline": CLEAN.rstrip(),
    "extra blank lines": "\n\n" + CLEAN.replace("\n\n", "\n\n\n\n\n") + "\n\n",
    "whitespace-only lines": CLEAN.replace("\n\n", "\n \t\n"),
    "trailing spaces": CLEAN.replace("\n", " \n"),
    "trailing tabs": CLEAN.replace("\n", "\t\n"),
    "spaces": CLEAN.replace("\t", " "),
    "aligned": CLEAN.replace("\t", "    "),
    "tabs and spaces": CLEAN.replace("\t", " ", 2),
    "CoNLL-2003": "-DOCSTART- -X- -X- O\n\n" + CLEAN.replace("\t", " NNP B-NP "),
    "DOCSTART alone": "-DOCSTART-\n" + CLEAN.replace("\n\n", "\n\n-DOCSTART-\tO\n\n"),
    "header": "word\ttag\n" + CLEAN,
    "header in other words": "Wort\tKlasse\n" + CLEAN,
    "title and header": "My corpus\n\nToken\tLabel\n" + CLEAN,
    "comments": "# newdoc\n# sent_id = 1\n" + CLEAN.replace("\n\n", "\n\n# sent_id = 2\n# text = El café O\n"),
    "comments and spaces": "# sent_id = 3\n" + CLEAN.replace("\t", " ").replace("\n\n", "\n\n# text = El O\n"),
    "numbered": "".join(f"{n}\t{row}\t-\n" if row else "\n" for n, row in enumerate(CLEAN.split("\n"))),
    "language first": "".join(f"es:{row}\n" if row else "\n" for row in CLEAN.split("\n")),
    "a comment of two cells": "## columns : WORD\tNE_TAG\n## first\tJosé and so on\n" + CLEAN,
    "underscores and spaces": CLEAN.replace("\tO", "\t_").replace("\t", " "),
    "chunks last": "".join(f"{row}\tB-NP\n" if row else "\n" for row in CLEAN.split("\n")),
    "nested names": "".join(
        f"{row}\t{'B-PER' if 'Verim' in row else 'O'}\n" if row else "\n" for row in CLEAN.split("\n")
    ),
    "document numbers": "".join(f"7\t{row}\n" if row else "\n" for row in CLEAN.split("\n")),
    "tag first": "".join("\t".join(row.split("\t")[::-1]) + "\n" for row in CLEAN.split("\n")),
    "commas": CLEAN.replace("\t", ","),
    "all quoted": "".join('"' + row.replace("\t", '"\t"') + '"\n' if row else "\n" for row in CLEAN.split("\n")),
}


@pytest.mark.parametrize("variant", SAME)
def test_a_file_reads_the_same_however_it_was_saved(read, variant):
    assert read(SAME[variant]) == EXPECTED


@pytest.mark.parametrize(
    ("text", "encoding"), [("我们明天去北京看望老朋友", "gb18030"), ("Иван живёт в Москве", "cp1251")]
)
def test_legacy_encodings_of_other_scripts(read, text, encoding):
    tokens = text.split() if " " in text else list(text)
    assert read("".join(f"{token}\tO\n" for token in tokens).encode(encoding)) == [(tokens, ["O"] * len(tokens))]


@pytest.mark.parametrize("delimiter", ["\t", " "])
@pytest.mark.parametrize("token", ["#", "#tag", " ", "\xa0", "\u3000", "New York", '"', '"a"', ",", "O", "{", "\x85"])
def test_odd_tokens_are_kept(read, token, delimiter):
    rows = [(token, "B-X"), ("a", "O"), (token, "O"), ("b", "O")]
    assert read("".join(delimiter.join(row) + "\n" for row in rows)) == [
        ([token, "a", token, "b"], ["B-X", "O", "O", "O"])
    ]


@pytest.mark.parametrize(
    "rows",
    [
        'Sentence #,Word,POS,Tag\nSentence: 1,Ann,NNP,B-PER\n,",",PUNCT,O\nSentence: 2,"""",PUNCT,O\n',
        'tag;word;sentence_id\nB-PER;Ann;7\n;;\nO;,;7\nO;"""";8\n',
        'sentence\tword\ttag\n1\tAnn\tB-PER\n1\t","\tO\n2\t""""\tO\n',
        'sentence,word,tag\n1,Ann,B-PER\nNaN,",",O\n2,"""",O\n',
        '1,Ann,B-PER\n1,",",O\n2,"""",O\n',
        'sentence,word,tag\n1,Ann,B-PER\n１,",",O\n2,"""",O\n',
    ],
)
def test_a_table_with_a_sentence_column(read, rows):
    assert read(rows, "corpus.csv") == [(["Ann", ","], ["B-PER", "O"]), (['"'], ["O"])]


BROKEN = "a\tO\n\nb\tB-X\nlost\nc\t\n\nd\tO\n\ne\tO\tO\n\nf\tB-X\n"


def test_bad_rows_are_listed_with_file_line_and_cause(read):
    with pytest.raises(InputError) as error:
        read(BROKEN)
    lines = str(error.value).split("\n")
    assert [line.partition("corpus.txt, ")[2] for line in lines[:3]] == [
        "line 4: the tag is missing, in 'lost'",
        "line 5: the tag is missing, in 'c\\t'",
        "line 9: 3 columns, not 2, in 'e\\tO\\tO'",
    ]
    assert "--skip-bad-rows" in lines[3]


def test_only_the_first_several_bad_rows_are_listed(read):
    with pytest.raises(InputError, match=r"line 10: .*\nand more\nMend"):
        read("a\tO\nb\n" * 50)


def test_skipping_drops_whole_sentences_and_counts_them(read, caplog):
    assert read(BROKEN, skip_bad_rows=True) == [(["a"], ["O"]), (["d"], ["O"]), (["f"], ["B-X"])]
    assert "Skipped 2 sentences" in caplog.text


@pytest.mark.parametrize("row", ["New York", "a O b O", "b 0"])
def test_a_word_is_not_taken_for_a_tag(read, row):
    with pytest.raises(InputError, match="line 3"):
        read(f"Ann B-PER\nsaw O\n{row}\n. O\n")


def test_plain_text_is_no_corpus(read):
    with pytest.raises(InputError, match="line 1: the tag is missing.*weak-ner label"):
        read("I saw Ann.\nI like her.\n")


def test_lines_and_sentences_survive_the_ends_of_blocks(write, monkeypatch):
    text = "".join("w\tO\n" * (1 + n % 7) + ["\n", " \n", "\n\n", "\n\t\n\n"][n % 4] for n in range(300))
    lines = ["", *text.split("\n")]
    starts = [n for n in range(1, len(lines)) if lines[n].strip() and not lines[n - 1].strip()]
    monkeypatch.setattr(files, "BLOCK", 37)
    found = [(sentence.line, len(sentence.tokens)) for sentence in read_corpus(write(text))]
    assert found == [(start, 1 + n % 7) for n, start in enumerate(starts)]


def test_a_sentence_over_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(columns, "MAX_TOKENS", 100)
    assert len(read("a\tO\n" * 100)[0][0]) == 100
    with pytest.raises(InputError, match="line 3: the sentence is over the limit of 100 tokens"):
        read("a\tO\n\n" + "a\tO\n" * 101)


fast = settings(derandomize=True, max_examples=80, deadline=None, suppress_health_check=list(HealthCheck))
tokens = st.text(st.sampled_from("ab#\",; O\xa0é='"), min_size=1, max_size=4).map(lambda text: text.strip(" ") or " ")


@fast
@given(st.lists(st.lists(st.tuples(tokens, st.sampled_from(["O", "?", "B-X", "B-?|O"])), min_size=1), min_size=1))
def test_what_is_written_is_read_back(read, sentences):
    expected = [([token for token, _ in rows], [tag for _, tag in rows]) for rows in [[("a", "O")], *sentences]]
    assert read(b"".join(to_columns(Sentence(*pair)) for pair in expected)) == expected


@fast
@given(st.lists(st.sampled_from(["a", "O", "B-X", "I-", "\t", " ", "\n", "\n\n", "#", '"', ",", "|", "word", "tag"])))
def test_any_text_is_read_or_refused(read, pieces):
    try:
        sentences = read("".join(pieces), skip_bad_rows=True)
    except InputError as error:
        assert "corpus.txt" in str(error)
    else:
        assert all(tokens and len(tokens) == len(tags) for tokens, tags in sentences)


def test_two_layers_that_disagree_need_a_choice(read):
    rows = "word\tgold\tguess\nAnn\tB-PER\tO\nsaw\tO\tB-LOC\n"
    with pytest.raises(InputError, match="columns 2 and 3 hold tags.*--tag-column"):
        read(rows)
    assert read(rows, tag_column="guess") == [(["Ann", "saw"], ["O", "B-LOC"])]
    assert read(rows.partition("\n")[2], tag_column=2) == [(["Ann", "saw"], ["B-PER", "O"])]


def test_a_table_without_its_tokens_is_refused(read):
    with pytest.raises(InputError, match="no column holds tokens"):
        read("sentence,tag\n1,B-PER\n1,O\n2,O\n")


def test_the_column_that_was_taken_is_said(read, caplog):
    read(SAME["nested names"])
    assert "Took column 2" in caplog.text


def test_numbers_of_words_do_not_part_sentences(read):
    assert read("1\tAnn\tB-PER\n1\ta\tI\n1\t's\tO\n2\tcat\tO\n2\ts\tO\n") == [
        (["Ann", "a", "'s", "cat", "s"], ["B-PER", "I-PER", "O", "O", "O"])
    ]


def test_a_type_may_hold_a_space(read):
    assert read("Ann -X- _ B-First Name\nBo -X- _ B-First Name\nsang -X- _ O\n") == [
        (["Ann", "Bo", "sang"], ["B-First Name", "B-First Name", "O"])
    ]
    with pytest.raises(InputError, match="line 3"):
        read("Ann B-PER\nsaw O\nBo B-PER today\n")


def test_class_numbers_need_their_names(read):
    for content in ("Ann 1\nLee 2\nsang 0\n", '{"tokens": ["Ann", "Lee", "sang"], "ner_tags": [1, 2, 0]}'):
        with pytest.raises(InputError, match="--class-names"):
            read(content)
        assert read(content, class_names=("O", "B-PER", "I-PER")) == [(["Ann", "Lee", "sang"], ["B-PER", "I-PER", "O"])]


def conllu(*misc):
    words = zip(["1", "2-3", "2", "3", "3.1"], ["Ann", "zum", "zu", "dem", "ging"], misc, strict=True)
    return (
        "# sent_id = 1\n" + "".join(f"{n}\t{form}\tx\tX\t_\t_\t_\t_\t_\t{extra}\n" for n, form, extra in words) + "\n"
    )


@pytest.mark.parametrize(
    ("content", "tags"),
    [
        (conllu("SpaceAfter=No|NE=B-PER", "_", "NE=O", "NE=O", "_"), ["B-PER", "O", "O"]),
        (conllu("NER=S-PER", "_", "_", "SpaceAfter=No", "_"), ["B-PER", "O", "O"]),
        (conllu("_\tB-PER", "_\t_", "_\tO", "_\tO", "_\t_"), ["B-PER", "O", "O"]),
        (conllu("_", "_", "_", "SpaceAfter=No", "_"), ["?", "?", "?"]),
    ],
)
def test_conllu_is_its_words(read, write, content, tags):
    assert read(content * 2) == [(["Ann", "zu", "dem"], tags)] * 2
    assert [sentence.tokens for sentence in read_inputs(write(content))] == [["Ann", "zu", "dem"]]
