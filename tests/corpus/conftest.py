import pytest

from weak_ner.corpus.options import ReadingOptions
from weak_ner.corpus.reading import read_corpus


@pytest.fixture
def write(tmp_path):
    def write(content, name="corpus.txt"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.fixture
def read(write):
    """The tokens and tags of each sentence of a file with this content."""
    return lambda content, name="corpus.txt", **options: [
        (sentence.tokens, sentence.tags) for sentence in read_corpus(write(content, name), ReadingOptions(**options))
    ]
