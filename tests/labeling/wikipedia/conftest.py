import json
from types import SimpleNamespace
from xml.sax.saxutils import escape, quoteattr

import pytest
from click.testing import CliRunner

from weak_ner.cli.main import main
from weak_ner.corpus.tags import spans_of

TYPES = {"PER": {"categories": ["People"]}, "LOC": {"categories": ["Places"]}}
ROOTS = {"Category:People": "", "Category:Places": ""}


def page_xml(number, title, text):
    namespace = {"Category": 14, "Template": 10}.get(title.partition(":")[0], 0)
    target = text.removeprefix("#REDIRECT [[").removesuffix("]]").partition("#")[0]
    redirect = f"<redirect title={quoteattr(target)} />" if text.startswith("#REDIRECT") else ""
    return (
        f"<page><title>{escape(title)}</title><ns>{namespace}</ns><id>{number}</id>{redirect}"
        f"<revision><id>999</id><text>{escape(text)}</text></revision></page>\n"
    )


@pytest.fixture(scope="session")
def dump_xml():
    """A dump of {title: wikitext}, as its header, pages and footer. Page ids count from 1."""

    def pieces(pages, language="en"):
        header = f'<mediawiki xmlns="urn:any" xml:lang="{language}"><siteinfo><case>first-letter</case></siteinfo>\n'
        return [header, *(page_xml(at, *page) for at, page in enumerate(pages.items(), 1)), "</mediawiki>\n"]

    return pieces


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    return invoke


@pytest.fixture
def write_wiki(tmp_path, dump_xml):
    def write(pages, types=TYPES, language="en"):
        (tmp_path / "dump.xml").write_text("".join(dump_xml(pages | ROOTS, language)), encoding="utf-8")
        (tmp_path / "types.json").write_text(json.dumps(types))
        return ["dump.xml", "--workers", "1", *(["--types", "types.json"] if types else [])]

    return write


@pytest.fixture
def label(tmp_path, run, write_wiki):
    """Runs `weak-ner wiki`. Gives its output, the sentences of all splits, and the tags and types of their words."""

    def labelled(pages, *options, **settings):
        result = run("wiki", *write_wiki(pages, **settings), "--out", "out", "--force", *options)
        assert result.exit_code == 0, result.output
        splits = {
            file.stem: list(map(json.loads, file.read_bytes().splitlines())) for file in tmp_path.glob("out/*.jsonl")
        }
        sentences = splits["test"] + splits["dev"] + splits["train"]
        return SimpleNamespace(
            output=result.output,
            sentences=sentences,
            tags={token: tag for each in sentences for token, tag in zip(each["tokens"], each["tags"], strict=True)},
            names={" ".join(s["tokens"][a:b]): label for s in sentences for a, b, label in spans_of(s["tags"])},
            **splits,
        )

    return labelled
