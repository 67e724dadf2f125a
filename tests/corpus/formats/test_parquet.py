import json

import duckdb
import pytest

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.options import ReadingOptions
from weak_ner.corpus.reading import read_corpus, read_inputs

ROWS = "SELECT ['Ann', 'sang'] AS tokens, [5, 7] AS pos_tags, [1, 0] AS ner_tags"


def test_class_names_come_from_the_file(tmp_path):
    stored = json.dumps({"info": {"features": {"ner_tags": {"feature": {"names": ["O", "B-PER"]}}}}})
    duckdb.sql(f"COPY ({ROWS}) TO '{tmp_path}/a[1]' (FORMAT parquet, KV_METADATA {{huggingface: '{stored}'}})")
    assert [(s.tokens, s.tags) for s in read_corpus(tmp_path / "a[1]")] == [(["Ann", "sang"], ["B-PER", "O"])]


def test_or_from_an_option_unless_only_the_words_are_wanted(tmp_path):
    duckdb.sql(f"COPY ({ROWS}) TO '{(path := tmp_path / 'a.parquet')}'")
    with pytest.raises(InputError, match="line 1: .*--class-names"):
        list(read_corpus(path))
    assert [s.tags for s in read_corpus(path, ReadingOptions(class_names=("O", "B-X")))] == [["B-X", "O"]]
    assert [s.tokens for s in read_inputs(path)] == [["Ann", "sang"]]


def test_a_damaged_file_is_named(read):
    with pytest.raises(InputError, match="cannot be read as Parquet"):
        read(b"PAR1 and nothing else", "a.parquet")
    assert read("PAR1\tB-GENE\n") == [(["PAR1"], ["B-GENE"])]
