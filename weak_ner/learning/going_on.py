"""A model that starts where another ended: one of our archives, or a Hugging Face tagger."""

from dataclasses import replace

import torch

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.tags import OUTSIDE
from weak_ner.network.network_crf import NetworkCrf
from weak_ner.network.settings import Settings
from weak_ner.tagging.archive import read_model, unpacked
from weak_ner.tagging.other_encoders import build_encoder
from weak_ner.teachers.hugging_face import HuggingFaceTeacher
from weak_ner.teachers.loading import is_archive


def go_on_from(name: str, fresh: Settings) -> NetworkCrf:
    """`fresh` is what a new model would be built from. This one has the types and the words of both."""
    with torch.no_grad():
        return _from_archive(name, fresh) if is_archive(name) else _from_hugging_face(name, fresh)


def _from_archive(name: str, fresh: Settings) -> NetworkCrf:
    with unpacked(name) as folder:
        earlier = read_model(folder, name)
        saved = earlier.settings
        if saved.tokenizer.by_character != fresh.tokenizer.by_character:
            unit = "character" if saved.tokenizer.by_character else "word"
            raise InputError(f"{name} tags by {unit}, and the training data is not cut so.")
        types, words = sorted({*saved.types, *fresh.types}), list(dict.fromkeys(saved.words + fresh.words))
        model = NetworkCrf(replace(saved, types=types, words=words, facts={}, carried=None), folder, build_encoder)
    for key, embedder in model.embedders.items():
        embedder.take_weights(earlier.embedders[key])
    own = dict(model.network.named_children())
    for key, part in earlier.network.named_children():
        if key.endswith("tag_scores"):
            _take_tag_scores(own[key], model.tag_set.tags, part, earlier.tag_set.tags)
        elif key != "embedders":
            own[key].load_state_dict(part.state_dict())
    rows = torch.tensor([*map(model.tag_set.tags.index, earlier.tag_set.tags), -1])
    model.crf.transitions[rows[:, None], rows] = earlier.crf.transitions
    return model


def _from_hugging_face(name: str, fresh: Settings) -> NetworkCrf:
    teacher = HuggingFaceTeacher(name, 0.0)
    head = getattr(teacher.model, "classifier", None)
    if not isinstance(head, torch.nn.Linear):
        raise InputError(f"{name} has no plain linear classifier to go on from. Pass it as --encoder instead.")
    embedders = {"transformer": {"type": "transformer", "pretrained_file": name}}
    types = sorted({*teacher.types, *fresh.types})
    model = NetworkCrf(replace(fresh, types=types, embedders=embedders, encoder=None, feedforward=None))
    _take_tag_scores(model.network.tag_scores, model.tag_set.tags, head.cpu(), teacher.bio_tags)
    return model


def _take_tag_scores(
    layer: torch.nn.Module, tags: list[str], earlier: torch.nn.Module, earlier_tags: list[str]
) -> None:
    """A tag that the earlier model lacks starts as its type's other tag or, less likely, as `O`."""

    def row(tag: str) -> int:
        alike = tag, f"B{tag[1:]}", f"I{tag[1:]}", OUTSIDE
        return earlier_tags.index(next(one for one in alike if one in earlier_tags))

    rows = list(map(row, tags))
    is_new = torch.tensor(
        [tag != OUTSIDE and earlier_tags[own] == OUTSIDE for tag, own in zip(tags, rows, strict=True)]
    )
    weights = {key: one[rows] for key, one in earlier.state_dict().items()}
    layer.load_state_dict(weights | {"bias": weights["bias"] - 3 * is_new})
