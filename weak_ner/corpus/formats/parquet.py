"""Parquet, as Hugging Face data sets come."""

import glob
import json
import os
from collections.abc import Iterator
from typing import Any

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.files import PathLike
from weak_ner.corpus.formats.json_records import Record


def _query(sql: str, path: PathLike) -> Iterator[dict[str, Any]]:
    import duckdb

    try:
        with duckdb.connect(config={"threads": 1}) as connection:
            rows = connection.execute(sql, [glob.escape(os.path.abspath(path))])
            names = [column[0] for column in rows.description]
            while batch := rows.fetchmany(1000):
                yield from (dict(zip(names, row, strict=True)) for row in batch)
    except duckdb.Error as error:
        raise InputError(f"{path} cannot be read as Parquet: {str(error).splitlines()[0]}") from error


def read_parquet(path: PathLike) -> Iterator[Record]:
    """Each row, with its number in place of a line."""
    return enumerate(_query("FROM read_parquet(?, hive_partitioning = false)", path), 1)


def stored_class_names(path: PathLike, columns: tuple[str, ...]) -> tuple[str, ...]:
    """The names that the `datasets` library has stored for the numbers of the first of these columns."""
    for row in _query("FROM parquet_kv_metadata(?) WHERE key = 'huggingface'", path):
        try:
            features = json.loads(row["value"])["info"]["features"]
            column = next(features[name] for name in columns if name in features)
            return tuple((column[0] if isinstance(column, list) else column["feature"])["names"])
        except LookupError, StopIteration, TypeError, ValueError:
            pass
    return ()
