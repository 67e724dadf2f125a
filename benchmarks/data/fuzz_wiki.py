"""Fuzzes the wikitext and SQL parsers, then checks that hostile input is dealt with quickly in 2 GB of memory."""

import argparse
import bz2
import random
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.tokenizer import Tokenizer
from weak_ner.labeling.wikipedia.dump.site import Site
from weak_ner.labeling.wikipedia.dump.sql_dump import NEEDED, Table, read_facts
from weak_ner.labeling.wikipedia.text.articles import tokenize
from weak_ner.labeling.wikipedia.text.markup import TooDeep
from weak_ner.labeling.wikipedia.text.shapes import BREAK
from weak_ner.labeling.wikipedia.text.wikitext import parse

MARKUP = """
    [[ ]] [ ] {{ }} {| |} | ''' '' ' <ref> </ref> <ref <!-- --> <nowiki> </nowiki> <math> </math> <br> <b < >
    ( ) ; : , . = == * # ! __ -{ }- &#1; &#9; &#10; &#xD800; &#999999999999; & % %ff 1 İ ß । 北 \u200e \u0301
    File: a.jpg Category: fr: [[: [http://a {{lang| {{convert|1| {{nowrap| {{x}} [[Ab]] <ſcore> Ab cd.
"""
WIKITEXT = [*MARKUP.split(), " ", "\n", "\t", "\u2028", " One [[two]] is here. "]
SQL = [b"INSERT INTO `t` VALUES ", b"(", b")", b"),(", b",", b";", b"\n", b"'", b"''", b"\\", b"\\'", b"\xff", b"NULL"]
SQL += [b"14", b"-", b"9" * 30, b"'a'", b"'hiddencat'", b"_binary ", b"(1,14,'a')", b"(1,'a',", b" "]
LONG_INPUT = 100_000  # characters of one repeated motif, on which a quadratic scan would take far too long
SLOW_SECONDS = 2.0


def check_wikitext(rng, pieces):
    language = rng.choice(["en", "zh", "bn"])
    with suppress(TooDeep):
        article, _ = tokenize("T", parse("".join(pieces), Site(language), "T"), Tokenizer(language))
        tokens = article.tokens()
        assert len(tokens) == len(article.shapes)
        assert all(token == BREAK or token and min(token) > " " for token in tokens)
        for start, end, *_ in article.anchors + article.subjects + article.italics:
            assert 0 < start < end < len(tokens) and BREAK not in tokens[start:end]


def check_sql(rng, pieces):
    name = rng.choice(list(NEEDED))
    columns = NEEDED[name] + ["cl_target_id", "cl_to"] * (name == "categorylinks")
    with suppress(InputError):
        for fact in read_facts(b"(" * (rng.random() < 0.3) + b"".join(pieces), Table(name, columns), Site(), Path()):
            assert abs(fact["id"]) < 2**63


def fuzz(check, alphabet, seconds):
    rng, cases, slowest = random.Random(0), 0, 0.0
    while seconds > 0:
        pieces = rng.choices(alphabet, k=rng.randint(1, 40))
        if cases % 200 == 0:
            motif = pieces[1 : rng.randint(2, 4)] or pieces
            pieces = pieces[:1] + motif * (LONG_INPUT // sum(map(len, motif))) + pieces[-2:]
        start = time.process_time()
        try:
            check(rng, pieces)
            took = time.process_time() - start
            assert took < SLOW_SECONDS, f"took {took:.1f} s"
        except Exception:
            print(f"failed on {pieces[:60]} ... {pieces[-2:]}")
            raise
        cases, seconds, slowest = cases + 1, seconds - took, max(slowest, took)
    print(f"{check.__name__}: {cases:,} cases, the slowest {slowest:.2f} s", flush=True)


def hostile_files():
    def dump(text):
        pages = [(b"Kumo", b"'''Kumo''' is a town. [[Category:Places]]"), (b"Hostile", text)]
        xml = b"".join(b"<page><title>%s</title><revision><text>%s</text></revision></page>" % page for page in pages)
        return b"<mediawiki>" + xml + b"</mediawiki>"

    yield "a million nested links", dump(b"[[" * 10**6 + b"]]" * 10**6), "Skipped pages: 1"
    yield "a 20 MB page", dump(b"a " * 10**7), "Skipped pages: 1"
    yield "a million nested XML elements", dump(b"<a>" * 10**6 + b"</a>" * 10**6), "Skipped pages: 1"
    yield "a 2 MB page with no full stop", dump(b"Kumo a " * 300_000), "Read 2 articles"
    zeros = bz2.compress(b"a" * 10**7)
    yield "a 10 GB page in bz2", bz2.compress(b"<mediawiki><page>") + zeros * 1000, "more than"
    yield "10 GB of multistream", bz2.compress(b"<mediawiki><siteinfo></siteinfo>") + zeros * 3000, "more than"
    table = b"CREATE TABLE `categorylinks` (\n`cl_from`\n`cl_to`\n);\nINSERT INTO t VALUES (1,'"
    yield "a 10 GB SQL line in bz2", bz2.compress(table) + zeros * 1000, "more than"
    yield "an SQL string of 20 million escapes", table + b"\\'" * (2 * 10**7) + b"');\n", "more than"
    yield "a harmless dump", dump(b""), "Read 2 articles"


def check_limits(folder):
    (folder / "types.json").write_text('{"LOC": {"categories": ["Places"]}}')
    (folder / "empty.xml").write_text("<mediawiki></mediawiki>")
    arguments = "wiki empty.xml hostile --types types.json --out out --force"
    command = [sys.executable, "-m", "weak_ner", *arguments.split()]
    for name, content, expected in hostile_files():
        (folder / "hostile").write_bytes(content)
        start = time.perf_counter()
        done = subprocess.run(
            command,
            cwd=folder,
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30)),
        )
        assert expected in done.stderr and "Traceback" not in done.stderr, f"{name}: {done.stderr}"
        print(f"{name}: {time.perf_counter() - start:.1f} s", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=120, help="of processor time for each parser")
    seconds = parser.parse_args().seconds
    fuzz(check_wikitext, WIKITEXT, seconds)
    fuzz(check_sql, SQL, seconds)
    with tempfile.TemporaryDirectory() as scratch:
        check_limits(Path(scratch))
