"""Writes this folder's sample archive for the current format: `python tests/tagging/samples/write_sample.py`.

Run it when ARCHIVE_FORMAT rises, and keep the older samples for as long as their formats are read.
"""

import json
import os
import tarfile
import tempfile
from pathlib import Path

from allennlp.common.util import import_module_and_submodules

from weak_ner.learning.recipes import fill_in
from weak_ner.plugin.settings import ARCHIVE_FORMAT
from weak_ner.plugin.training.run import train

SENTENCES = {"Ann Lee left Oslo": "B-PER I-PER O B-LOC", "in Rome we met Bo": "O B-LOC O O B-PER"}
TINY = """{
    local small(part) = part + { [key]: 4 for key in ['dim', 'filters', 'hidden_size'] if key in part },
    network+:: {
        embedders: std.mapWithKey(function(_, part) small(part), super.embedders),
        encoder: small(super.encoder),
    },
    phases:: [{ name: 'sample', data: ['gold'], batch_size: 8, epochs: 20 }],
    optimizer+:: { lr: 0.02 },
}"""


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0)


def main():
    sample = Path(__file__).resolve().with_name(f"format-{ARCHIVE_FORMAT}.tar.gz")
    import_module_and_submodules("weak_ner")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)  # the archive records its data's path
        lines = (json.dumps({"tokens": text.split(), "tags": tags.split()}) + "\n" for text, tags in SENTENCES.items())
        Path("gold.jsonl").write_text("".join(lines) * 40)
        paths = {"train_data_path": {"gold": ["gold.jsonl"]}, "validation_data_path": None}
        train(fill_in("best", paths, extension=TINY), Path("run"))
        with tarfile.open("run/model.tar.gz") as trained, tarfile.open(sample, "w:gz") as stored:
            for member in trained:
                stored.addfile(anonymous(member), trained.extractfile(member))
    print(f"Wrote {sample}")


if __name__ == "__main__":
    main()
