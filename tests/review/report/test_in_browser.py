"""The pages as headless Chromium lays them out. A page of the test's own frames them, and measures them."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.writing import write_corpus
from weak_ner.review.report.page import corpus_page, run_page
from weak_ner.review.report.run_summary import RunSummary

pytestmark = pytest.mark.skipif(not shutil.which("chromium") and not os.environ.get("CI"), reason="needs chromium")

MARKUP, ODD_TYPE = "<script>document.title='x'</script>", '"><b>'
SENTENCES = [
    Sentence(["Vik", "زار", "مدينة", "أولا", "أمس"], ["B-PER", "?", "?", "B-LOC", "?"], language="ar"),
    Sentence(["Vik", "went", "to", "Ula"], ["B-PER", "?", "?", "B-LOC"]),
    Sentence(list("小明买了ab6"), ["B-PER", "I-PER", *"?????"], language="zh", characters=True),
    Sentence([MARKUP, "x" * 300], [f"B-{ODD_TYPE}", "?"]),
]
MEASURE = """
const measure = (page) => {
  const all = (selector, root = page) => [...root.querySelectorAll(selector)];
  const box = (element) => element.getBoundingClientRect();
  const folded = all("details:not([open])");
  folded.forEach((details) => details.querySelector("summary").click());
  return {
    unfolded: folded.map((details) => details.open),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    active: all("script, [src], [href]").length + page.defaultView.performance.getEntriesByType("resource").length,
    sections: all("section").filter((section) => box(section).height > 0).map((section) => section.id),
    bars: all(".bar").filter((bar) => box(bar).height > 0).length,
    curves: all("polyline").filter((line) => box(line).width > 0).length,
    strays: all("circle, .bar").filter((shape) => box(shape).top < box(shape.closest("figure > svg")).top).length,
    samples: all(".sample p").map((sample) => ({
      text: sample.textContent,
      language: sample.lang,
      marks: all("mark", sample).map((mark) => ({
        left: box(mark).left,
        badge: page.defaultView.getComputedStyle(mark, "::after").content,
        colour: page.defaultView.getComputedStyle(mark).backgroundColor,
      })),
    })),
  };
};
onload = () => {
  const frames = [...document.querySelectorAll("iframe")];
  const results = Object.fromEntries(frames.map((frame) => [frame.name, measure(frame.contentDocument)]));
  document.querySelector("output").textContent = JSON.stringify(results);
};
"""


@pytest.fixture(scope="module")
def seen(archive, fixtures, tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    write_corpus(folder / "corpus.jsonl", SENTENCES)
    corpus = corpus_page(str(folder / "corpus.jsonl"))
    run = run_page(RunSummary.read(archive.parent), str(fixtures / "names" / "test.conll"))
    pages = [("corpus", 1000, corpus), ("run", 1000, run), ("narrow corpus", 380, corpus), ("narrow run", 380, run)]
    frames = (
        f'<iframe name="{name}" width={width} srcdoc="{html.escape(page)}"></iframe>' for name, width, page in pages
    )
    harness = folder / "harness.html"
    harness.write_text(f"<meta charset=utf-8><output></output><script>{MEASURE}</script>{''.join(frames)}", "utf-8")
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking", "disable-sync"]
    flags += ["disable-component-update", f"user-data-dir={folder / 'profile'}", "dump-dom"]
    flags += ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)  # it does not start as root otherwise
    command = ["chromium", *(f"--{flag}" for flag in flags), harness.as_uri()]
    dom = subprocess.run(command, capture_output=True, check=True, encoding="utf-8", timeout=300).stdout
    return json.loads(html.unescape(re.search("<output>(.*?)</output>", dom)[1]))


def test_pages_are_inert_and_fit_their_window(seen):
    for name, page in seen.items():
        assert (name, page["active"], page["overflow"], page["strays"]) == (name, 0, 0, 0)


def test_every_part_is_drawn(seen):
    expected = ["findings", "counts", "sources", "quality", "samples", "disagreements", "names", "candidates"]
    assert seen["corpus"]["sections"] == expected
    assert seen["run"]["sections"] == ["findings", "curves", "scores", "confusion", "errors"]
    assert (seen["corpus"]["bars"], seen["run"]["curves"]) == (2 * 3, 2 * 4)
    assert set(seen["run"]["unfolded"]) == {True}


def test_arabic_runs_right_to_left_even_after_a_latin_name(seen):
    arabic, english = (sample["marks"] for sample in seen["corpus"]["samples"][:2])
    assert arabic[0]["left"] > arabic[1]["left"] > english[1]["left"] > english[0]["left"]
    assert arabic[0]["colour"] == english[0]["colour"] != english[1]["colour"]


def test_chinese_has_no_spaces_and_names_its_language(seen):
    sample = seen["corpus"]["samples"][2]
    assert (sample["text"], sample["language"], sample["marks"][0]["badge"]) == ("小明买了ab6", "zh", '"PER"')


def test_markup_stays_text(seen):
    sample = seen["corpus"]["samples"][3]
    assert sample["text"].startswith(MARKUP)
    assert sample["marks"][0]["badge"] == json.dumps(ODD_TYPE)
