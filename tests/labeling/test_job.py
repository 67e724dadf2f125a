from functools import partial

import pytest

from weak_ner.corpus.reading import read_corpus
from weak_ner.corpus.sentence import Label
from weak_ner.jobs.executor import Executor
from weak_ner.labeling.job import LabelJob, Settings
from weak_ner.labeling.sources import Dictionary


class Years:
    """A source of the user's own, which can be made to fail."""

    types = ["YEAR"]

    def __init__(self, fail_after=None):
        self.batches, self.fail_after = 0, fail_after

    def label_tokens(self, sentences):
        if self.batches == self.fail_after:
            raise KeyboardInterrupt
        self.batches += 1
        return [[Label(n, n + 1, ("YEAR",), "years") for n, word in enumerate(s) if word.isdigit()] for s in sentences]


@pytest.fixture
def run(tmp_path):
    (tmp_path / "text.txt").write_text("".join(f"Ann left in {year}.\n" for year in range(1900, 2000)))

    def run(out, source, workers=1, identity="same"):
        sources = [source, Dictionary([("list", [("Ann", "PER")])])]
        job = LabelJob([str(tmp_path / "text.txt")], str(tmp_path / out), Settings(batch_size=180))
        return job.run(partial(list, sources), Executor(workers), ([], identity))

    return run


def test_one_and_two_processes_write_the_same(run, tmp_path):
    summary = run("one.jsonl", Years())
    assert summary == run("two.jsonl", Years(), workers=2)
    assert summary.labels == {("years", "YEAR"): 100, ("list", "PER"): 100}
    assert (tmp_path / "one.jsonl").read_bytes() == (tmp_path / "two.jsonl").read_bytes()
    last = list(read_corpus(tmp_path / "one.jsonl"))[-1]
    assert (last.text, last.tags, last.coverage) == ("Ann left in 1999.", ["B-PER", "?", "?", "B-YEAR", "?"], 0.4)
    assert last.sources == {"years": ("YEAR",), "list": ("PER",)}
    places = [(sentence.document, sentence.position) for sentence in read_corpus(tmp_path / "two.jsonl")]
    assert places == [("text.txt", number) for number in range(100)]


@pytest.mark.parametrize(("identity", "batches"), [("same", 6), ("other settings", 10)])
def test_an_interrupted_job_resumes_unless_it_has_changed(run, tmp_path, identity, batches):
    run("whole.jsonl", Years())
    with pytest.raises(KeyboardInterrupt):
        run("out.jsonl", Years(fail_after=4))
    assert not (tmp_path / "out.jsonl").exists()
    source = Years()
    assert run("out.jsonl", source, identity=identity).resumed == (identity == "same")
    assert source.batches == batches
    assert (tmp_path / "out.jsonl").read_bytes() == (tmp_path / "whole.jsonl").read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.jsonl", "text.txt", "whole.jsonl"]
