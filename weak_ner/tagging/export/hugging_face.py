"""An encoder model as a folder that transformers loads as a token classifier. That format has no place for the CRF."""

import copy
from pathlib import Path

import torch

from weak_ner.corpus.errors import InputError
from weak_ner.network.hugging_face import read_pieces
from weak_ner.network.network_crf import NetworkCrf
from weak_ner.network.transformer import TransformerEmbedder
from weak_ner.tagging.export.card import model_card
from weak_ner.tagging.export.graphs import TOLERANCE, sample_batch

WITHOUT_CRF = (
    "This model has lost its CRF: each word is tagged on its own, so some names come out in parts, and a score is no "
    "longer the probability of a whole name."
)
_USAGE = f"""```python
from transformers import pipeline

tagger = pipeline("token-classification", "PATH/TO/THIS/FOLDER", aggregation_strategy="first", stride=64)
tagger("One text, or a list of them.")
```

Only each word's first piece was trained, hence `"first"`. Without `stride`, the pipeline cuts off long texts.
With encoders such as RoBERTa it takes punctuation for part of the word before, so put spaces around punctuation.
{WITHOUT_CRF} The scores below are with the CRF."""


def write_classifier(model: NetworkCrf, folder: Path, name: str) -> None:
    from transformers import AutoModelForTokenClassification

    embedder, *others = model.embedders.values()
    if others or model.settings.encoder or model.settings.feedforward or not isinstance(embedder, TransformerEmbedder):
        raise InputError(
            "Only a pretrained encoder with no other layers, as `weak-ner train --encoder NAME --fine-tune` makes, "
            "has a Hugging Face form. Export this model with --to package."
        )
    if model.carried:
        raise InputError("The Hugging Face form has no place for the model's lists and rules. Use --to package.")
    config, tags = copy.deepcopy(embedder.encoder.config), model.tag_set.tags
    config.id2label, config.label2id = dict(enumerate(tags)), {tag: number for number, tag in enumerate(tags)}
    config.name_or_path = ""
    model.use_kernels(False)
    batch, head = sample_batch(model, 5, 9), model.network.tag_scores.state_dict()
    pieces, lengths, ends = map(torch.from_numpy, embedder.features(batch))
    try:
        classifier = AutoModelForTokenClassification.from_config(config, trust_remote_code=False).eval()
        classifier.base_model.load_state_dict(embedder.encoder.state_dict(), strict=False)  # which has a pooler too
        classifier.classifier.load_state_dict({key: one / model.crf.temperature for key, one in head.items()})
        with torch.no_grad():
            logits = read_pieces(classifier, pieces, lengths).flatten(0, 1)[ends[:, :, 0]]
            is_same = (logits - model.emissions(batch) / model.crf.temperature).abs().max().item() < TOLERANCE
    except AttributeError, RuntimeError, ValueError:
        is_same = False
    if not is_same:
        raise InputError(f"transformers has no plain token classifier for {config.model_type}. Use --to package.")
    classifier.save_pretrained(folder)
    tokenizer = copy.copy(embedder.tokenizer)  # whose limit tells the pipeline where to stride
    tokenizer.model_max_length = embedder.features.window + tokenizer.num_special_tokens_to_add()
    given = tokenizer.init_kwargs  # older releases of transformers would save this machine's paths among them
    tokenizer.init_kwargs = {key: value for key, value in given.items() if not key.endswith(("_path", "_file"))}
    tokenizer.save_pretrained(folder)
    card = model_card(model, name, _USAGE, folder, "32-bit floats")
    (folder / "README.md").write_text(f"---\npipeline_tag: token-classification\n---\n\n{card}", "utf-8")
