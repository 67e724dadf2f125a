"""Labels and leftover markup in a corpus that `weak-ner wiki` wrote, with random samples to read."""

import argparse
import random
import re
from collections import Counter
from pathlib import Path

from weak_ner.corpus.reading import read_corpus

# Wider than what the product drops, and on tokens, so that it can find what the product misses.
MARKUP = re.compile(
    r"\[ \[|\] \]|[{}|]|= =|' ' |< /|< \w+ >|/ >|& #? ?\w{2,6} ;|\( [,;)]|[,;] \)|, (?:,|\.(?! \.))|https? :"
    r"|_ _|^[*#:;!=]|\b(?:\d+px|colspan|rowspan|nbsp|Category :|File :)|\. (?:jpe?g|png|svg)\b"
)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder")
    parser.add_argument("--show", type=int, default=0, help="how many added labels and marked sentences to print")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    files = [file for file in sorted(options.corpus.glob("*.jsonl")) if file.stat().st_size]
    sentences = [sentence for file in files for sentence in read_corpus(file)]
    typed = [(sentence.tokens, label) for sentence in sentences for label in sentence.names if label.types]
    marked = [text for sentence in sentences if MARKUP.search(text := " ".join(sentence.tokens))]
    print(f"{len(sentences):,} sentences, {len(marked)} ({len(marked) / len(sentences):.3%}) with leftover markup")
    print(f"{len(typed):,} typed mentions: {dict(Counter(label.types[0] for _, label in typed))}")
    added = [(tokens, label) for tokens, label in typed if label.source != "anchor"]
    for tokens, (start, end, types, source, *_) in random.Random(options.seed).sample(
        added, min(options.show, len(added))
    ):
        print(types[0], f"({source})", *tokens[:start][-4:], "[", *tokens[start:end], "]", *tokens[end:][:4])
    for text in marked[: options.show]:
        found = MARKUP.search(text).start()
        print("markup:", text[max(0, found - 40) : found + 40])


if __name__ == "__main__":
    main()
