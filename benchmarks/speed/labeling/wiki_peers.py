"""What one would script instead of `weak-ner wiki`. Neither labels anything.

python -m benchmarks.speed.labeling.wiki_peers mwparserfromhell|wikiextractor DUMP OUT LANGUAGE PROCESSES
"""

import bz2
import html
import json
import re
import subprocess
import sys
import tempfile
from multiprocessing import Pool, set_start_method
from pathlib import Path
from xml.etree import ElementTree


def plain_text(wikitext):
    import mwparserfromhell

    return mwparserfromhell.parse(wikitext).strip_code()


def with_mwparserfromhell(dump, processes):
    def articles():
        for _, page in ElementTree.iterparse(bz2.BZ2File(dump)):
            if page.tag.endswith("}page"):
                if page.findtext("{*}ns") == "0" and page.find("{*}redirect") is None:
                    yield page.findtext("{*}revision/{*}text")
                page.clear()

    with Pool(processes) as pool:
        return list(pool.imap(plain_text, articles(), chunksize=4))


def with_wikiextractor(dump, processes):
    with tempfile.TemporaryDirectory() as folder:
        options = ["--links", "--json", "--no-templates", "--quiet", "--processes", str(processes), "-o", folder]
        subprocess.run([sys.executable, "-m", "wikiextractor.WikiExtractor", dump, *options], check=True)
        lines = [line for file in sorted(Path(folder).glob("*/wiki_*")) for line in file.read_bytes().splitlines()]
    return [re.sub(r"</?a\b[^>]*>", "", html.unescape(json.loads(line)["text"])) for line in lines]


def tokenise(text):
    return json.dumps([token.text for token in tokenizer(text)])


if __name__ == "__main__":
    set_start_method("fork")  # the fastest, and the one that weak_ner uses
    peer, dump, out, language, processes = sys.argv[1:]
    texts = {"mwparserfromhell": with_mwparserfromhell, "wikiextractor": with_wikiextractor}[peer](dump, int(processes))
    import spacy

    tokenizer = spacy.blank(language).tokenizer
    with Pool(int(processes)) as pool:
        Path(out).write_text("\n".join(pool.imap(tokenise, texts, chunksize=4)))
