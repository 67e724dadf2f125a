"""A large dump with real wikitext: copies of a small one, each with its own letters so that no page or name repeats."""

import bz2
import random
import re

CONSONANTS = "bcdfghjklmnpqrstvwxz"
_KEPT = re.compile(r"(Category:[^\]<|]*|\{\{[^|{}]*|&\w+;|\w+:)|\b([A-Z])([a-z]{3,})")


def write_copies(dump, out, copies):
    """Capitalised words change their consonants, but for the names of categories, templates and namespaces."""
    text = bz2.decompress(dump.read_bytes()).decode()
    start, end = text.index("<page>"), text.rindex("</page>") + len("</page>")
    with bz2.open(out, "wt", encoding="utf-8") as file:
        file.write(text[:end])
        for copy in range(1, copies):
            table = str.maketrans(CONSONANTS, "".join(random.Random(copy).sample(CONSONANTS, len(CONSONANTS))))
            pages = _KEPT.sub(lambda word, table=table: word[1] or word[2] + word[3].translate(table), text[start:end])
            file.write(re.sub(r"<id>(\d+)", rf"<id>{copy}0000\1", pages))
        file.write(text[end:])
