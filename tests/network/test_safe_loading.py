"""Nothing that a file of weights or a model's folder brings is run."""

import io
import json
import tarfile
from pathlib import Path

import pytest
import torch

import weak_ner
from weak_ner.network import weights
from weak_ner.network.hugging_face import load_pretrained

SAMPLES = Path(__file__).parents[1] / "tagging" / "samples"


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.fixture
def ran(tmp_path, monkeypatch):
    """A file that must not appear, though the user agrees to whatever is asked."""
    monkeypatch.setattr("builtins.input", lambda *_: "y")
    yield tmp_path / "ran"
    assert not (tmp_path / "ran").exists()


def unpacked(sample, folder):
    with tarfile.open(SAMPLES / sample) as members:
        for member in filter(tarfile.TarInfo.isfile, members):
            (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
            (folder / member.name).write_bytes(members.extractfile(member).read())
    return folder


def test_an_archives_weights_may_hold_only_tensors(ran, tmp_path):
    folder = unpacked("format-1.tar.gz", tmp_path / "model")
    tensors = weights.read_weights(folder / "weights.th")
    assert weak_ner.load(folder).tag("Ann Lee left Oslo")["tags"] == ["B-PER", "I-PER", "O", "B-LOC"]
    torch.save(tensors | {"more": Touch(ran)}, folder / "weights.th")
    with pytest.raises(weak_ner.InputError, match="weights.th is damaged, or holds more than tensors"):
        weak_ner.load(folder)


def test_pytorchs_older_formats_are_not_opened(ran, tmp_path):
    torch.save({"more": Touch(ran)}, tmp_path / "pickle", _use_new_zipfile_serialization=False)
    with tarfile.open(tmp_path / "tar", "w") as members:
        members.addfile(tarfile.TarInfo("storages"), io.BytesIO())
    for name in ("pickle", "tar"):
        with pytest.raises(weak_ner.InputError, match="more than tensors"):
            weights.read_weights(tmp_path / name)


@pytest.mark.parametrize("file", ["pytorch_model.bin", "shard"])
def test_a_hugging_face_folders_pickles_may_hold_only_tensors(file, save_tiny_bert, ran, tmp_path):
    name = save_tiny_bert(folder := tmp_path / "bert")
    tensors = load_pretrained(name)[1].state_dict()
    tensors = {key: value.clone() for key, value in tensors.items()}
    for saved in ("model.safetensors", "pytorch_model.bin"):
        (folder / saved).unlink(missing_ok=True)
    if file == "shard":
        index = {"metadata": {}, "weight_map": dict.fromkeys(tensors, file)}
        (folder / "pytorch_model.bin.index.json").write_text(json.dumps(index))
    torch.save(tensors, folder / file)
    assert load_pretrained(name)[2] == []
    torch.save(tensors | {"more": Touch(ran)}, folder / file)
    with pytest.raises(weak_ner.InputError, match="more than tensors"):
        load_pretrained(name)


def test_a_hugging_face_model_in_the_old_format_is_named_as_such(save_tiny_bert, tmp_path):
    name = save_tiny_bert(folder := tmp_path / "bert")
    tensors = load_pretrained(name)[1].state_dict()
    torch.save(tensors, folder / "pytorch_model.bin", _use_new_zipfile_serialization=False)
    (folder / "model.safetensors").unlink()
    with pytest.raises(weak_ner.InputError, match="format of before PyTorch 1.6"):
        load_pretrained(name)


def test_an_encoders_own_code_is_never_run(ran, tmp_path):
    folder = unpacked("format-1-encoder.tar.gz", tmp_path / "model")
    own = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    config = folder / "encoder" / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | own))
    (folder / "encoder" / "own.py").write_text(f"open({str(ran)!r}, 'w').close()")
    for load, path in ((weak_ner.load, folder), (load_pretrained, str(folder / "encoder"))):
        with pytest.raises(weak_ner.InputError, match="needs code of its own"):
            load(path)
