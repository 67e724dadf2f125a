"""Writes this folder's sample archives for the current format: `python tests/tagging/samples/write_sample.py`.

Run it when ARCHIVE_FORMAT rises, and keep the older samples. Beside them goes what this release finds with each.
"""

import json
import os
import string
import tarfile
import tempfile
from pathlib import Path

import weak_ner
from weak_ner.plugin.loading import import_plugin
from weak_ner.tagging.archive import ARCHIVE_FORMAT

WORDS = {"Ann Lee left Oslo": "B-PER I-PER O B-LOC", "in Rome we met Bo": "O B-LOC O O B-PER"}
CHARACTERS = {"李 安 去 北 京": "B-PER I-PER O B-LOC I-LOC", "在 上 海 见 王 明": "O B-LOC I-LOC O B-PER I-PER"}
TEXTS = ["Ann Lee left Oslo", "in Rome we met Bo", "Bo left. We met Zed Lee in Paris", "王明去上海", "在南京见李安和他"]
TINY = """{
    local small(part) = part + { [key]: 4 for key in ['dim', 'filters', 'hidden_size'] if key in part },
    network+:: {
        embedders: std.mapWithKey(function(_, part) small(part), super.embedders),
        character_embedders+: { bigrams+: { dim: 4, size: 20 } },
        encoder: small(super.encoder),
    },
    phases:: [{ name: 'sample', data: ['gold'], batch_size: 8, epochs: 20 }],
    optimizer+:: { lr: 0.02 },
}"""
OTHER_PARTS = """ + { network+:: {
    encoder: { type: 'gru', hidden_size: 4, bidirectional: true },
    feedforward: { num_layers: 1, hidden_dims: 6, activations: 'prelu' },
    decoding: 'mbr',
} }"""
QUICK = " + { phases:: [{ name: 'sample', data: ['gold'], batch_size: 8, epochs: 8, learning_rate: 30 }] }"
SAMPLES = {
    "": (WORDS, {}, TINY),
    "-characters": (CHARACTERS, {"vectors": "vectors.txt"}, TINY + OTHER_PARTS),
    "-encoder": (WORDS, {"pretrained_encoder": "bert"}, TINY + QUICK),
}


def save_tiny_bert(folder, positions=36, layers=1):
    """Each letter is a piece, so that a few words fill the window."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizerFast

    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.ascii_letters]
    pieces += [f"##{letter}" for letter in string.ascii_letters]
    folder.mkdir(exist_ok=True)
    (folder / "vocab.txt").write_text("\n".join(pieces))
    BertTokenizerFast(str(folder / "vocab.txt"), do_lower_case=False).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": layers, "num_attention_heads": 2, "intermediate_size": 16}
    config = BertConfig(len(pieces), max_position_embeddings=positions, initializer_range=0.5, **sizes)
    BertModel(config).save_pretrained(folder)
    return str(folder)


def write(sample, sentences, fields, extension):
    from weak_ner.learning.recipes import fill_in
    from weak_ner.plugin.training.run import train

    lines = (json.dumps({"tokens": text.split(), "tags": tags.split()}) + "\n" for text, tags in sentences.items())
    Path("gold.jsonl").write_text("".join(lines) * 40)
    paths = {"train_data_path": {"gold": ["gold.jsonl"]}, "validation_data_path": None}
    train(fill_in("best", paths | fields, extension=extension), run := Path(sample.stem))
    with tarfile.open(run / "model.tar.gz") as trained, tarfile.open(sample, "w:gz") as stored:
        for member in trained:
            stored.addfile(member.replace(uid=0, gid=0, uname="", gname="", mtime=0), trained.extractfile(member))


def main():
    here, found = Path(__file__).resolve().parent, {}
    import_plugin()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        save_tiny_bert(Path("bert"))
        Path("vectors.txt").write_text("北 1 0 1 0\n南 1 0 1 0.2\n和 0 1 0 -1\n", "utf-8")
        for suffix, recipe in SAMPLES.items():
            if not (sample := here / f"format-{ARCHIVE_FORMAT}{suffix}.tar.gz").exists():
                write(sample, *recipe)
            results = zip(TEXTS, weak_ner.load(sample).tag(TEXTS), strict=True)
            found[sample.name] = {text: [list(name.values()) for name in one["entities"]] for text, one in results}
    (here / f"format-{ARCHIVE_FORMAT}.json").write_text(json.dumps(found, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    main()
