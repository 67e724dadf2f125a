"""Gives `weak-ner` files that are past its stated limits, under a 2 GB cap on memory. Each must be refused cleanly.

python -m benchmarks.data.corpus_limits
"""

import gzip
import os
import resource
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

CAP = 2 << 30
MEGABYTE = 1 << 20
CONVERT = ["convert", "--out", "-"]
LABEL = ["label", __file__, "--out", "-", "--dictionary"]
# What the file is, its start, what then repeats for 3 GB, and the command.
CASES = [
    ("columns with no blank line", b"", b"word\tO\n", CONVERT),
    ("columns with an endless line", b"a\tO\nb\tO\n", b"x", CONVERT),
    ("a table of one sentence", b"sentence,word,tag\n", b"1,word,O\n", CONVERT),
    ("a table with an open quotation mark", b'sentence,word,tag\n1,a,O\n1,"', b"1,word,O\n", CONVERT),
    ("an endless JSON line", b'{"tokens": [', b'"a",', CONVERT),
    ("an endless record in a JSON array", b'[\n{"tokens": [', b'"a",\n', CONVERT),
    ("deeply nested JSON", b'[{"tokens": ', b"[", CONVERT),
    ("a dictionary with an endless line", b"", b"x", LABEL),
    ("an endless dictionary", b"name,type\n", b"Ann Lee,PER\n", LABEL),
]


def refuse(what: str, path: Path, command: list[str]) -> None:
    process = subprocess.Popen(
        [sys.executable, "-m", "weak_ner", *command, str(path)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
    )
    message = process.stderr.read()
    usage = os.wait4(process.pid, 0)[2]
    seconds = usage.ru_utime + usage.ru_stime
    print(f"{what:38} {seconds:5.1f} s {usage.ru_maxrss / 1024:5.0f} MB  {message.replace(str(path), 'FILE')[:90]!r}")
    if not message.startswith(f"Error: {path}"):
        raise SystemExit("not refused cleanly")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input.gz")
        for what, start, unit, command in CASES:
            path.write_bytes(gzip.compress(start) + gzip.compress(unit * (MEGABYTE // len(unit))) * 3000)
            refuse(what, path, command)
        packer = zlib.compressobj(1)
        path = Path(folder, "input.spacy")
        path.write_bytes(b"".join(packer.compress(bytes(MEGABYTE)) for _ in range(600)) + packer.flush())
        refuse("a DocBin of 600 MB", path, CONVERT)


if __name__ == "__main__":
    main()
