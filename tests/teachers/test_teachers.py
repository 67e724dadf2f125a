import json

import pytest
import spacy
import torch
from transformers import (
    BertConfig,
    BertForTokenClassification,
    BertModel,
    BertTokenizerFast,
    XLNetConfig,
    XLNetForTokenClassification,
)

import weak_ner
from weak_ner.corpus.errors import InputError
from weak_ner.corpus.reading import read_corpus
from weak_ner.teachers.loading import load_teacher

TAGS = ["O", "B-PER", "I-PER", "B-MISC"]
# Each piece's tag, and the logit that the tag gets.
PIECES = {"Ann": (1, 9), "Lee": (2, 9), "##s": (0, 9), "May": (1, 1.5), "Danish": (3, 9), "saw": (0, 9), "hm": (0, 1.5)}


@pytest.fixture(scope="module")
def classifier(tmp_path_factory):
    """A BERT with a window of 16 pieces, whose weights are set so that it tags by `PIECES`."""
    folder = tmp_path_factory.mktemp("teacher")
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *PIECES]
    (folder / "vocab.txt").write_text("\n".join(vocabulary))
    BertTokenizerFast(str(folder / "vocab.txt"), do_lower_case=False).save_pretrained(folder)
    size = len(vocabulary)
    shape = {"hidden_size": size, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 4}
    model = BertForTokenClassification(
        BertConfig(vocab_size=size, max_position_embeddings=16, id2label=dict(enumerate(TAGS)), **shape)
    )
    with torch.no_grad():
        for name, weights in model.named_parameters():
            weights.fill_("LayerNorm.weight" in name)
        model.bert.embeddings.word_embeddings.weight.copy_(torch.eye(size))
        hidden = torch.nn.functional.layer_norm(torch.eye(size), [size])
        for piece, (tag, logit) in PIECES.items():
            model.classifier.weight[tag] += hidden[vocabulary.index(piece)].clamp(min=0) * logit / hidden.max() ** 2
    model.save_pretrained(folder)
    return folder


@pytest.fixture
def label(run_weak_ner, tmp_path):
    def label(text, *options):
        result = run_weak_ner("label", "-", "--out", tmp_path / "out.jsonl", "--force", *options, input=text)
        assert result.exit_code == 0, result.output
        return list(read_corpus(tmp_path / "out.jsonl"))

    return label


def test_a_classifier_gives_names_and_outside_above_the_floor(label, classifier):
    text = "Ann Lees saw May hm Danish"
    [sentence] = label(text, "--model", classifier, "--min-confidence", 0.9, "--rename", "MISC=", "--rename", "PER=P")
    assert sentence.tags == ["B-P", "I-P", "O", "?", "?", "?"]
    [sentence] = label(text, "--model", classifier, "--min-confidence", 0.3)
    assert sentence.tags == ["B-PER", "I-PER", "O", "B-PER", "O", "B-MISC"]
    assert 0.3 < sentence.labels[1].confidence < 0.9 < sentence.labels[0].confidence


def test_nothing_is_cut_off_at_the_window(label, classifier):
    sentences = [["saw", "Ann", "Lees"] * 40, ["Ann"], ["Ann", " ", "Lee"], [" "]]
    labelled = label("\n".join(json.dumps({"tokens": tokens}) for tokens in sentences), "--model", classifier)
    expected = [["O", "B-PER", "I-PER"] * 40, ["B-PER"], ["B-PER", "I-PER", "I-PER"], ["?"]]
    assert [sentence.tags for sentence in labelled] == expected


def test_a_teachers_outside_says_nothing_of_types_that_it_lacks(label, classifier, tmp_path):
    (tmp_path / "names.txt").write_text("saw saw\n")
    for kind, tags in [("TOOL", ["B-TOOL", "I-TOOL", "?"]), ("PER", ["B-PER|O", "I-PER|O", "O"])]:
        assert (
            label("saw saw saw", "--model", classifier, "--dictionary", f"{kind}={tmp_path}/names.txt")[0].tags == tags
        )


def test_a_model_that_cannot_tag_is_refused(classifier, tmp_path):
    BertModel.from_pretrained(classifier).save_pretrained(tmp_path)
    BertTokenizerFast.from_pretrained(classifier).save_pretrained(tmp_path)
    with pytest.raises(InputError, match="was not trained to tag"):
        load_teacher(str(tmp_path))
    with pytest.raises(InputError, match="no such file"):
        load_teacher(str(tmp_path / "missing"))


def test_labels_for_padding_and_later_pieces_are_no_types(label, classifier, tmp_path):
    model = BertForTokenClassification.from_pretrained(classifier)
    model.config.id2label = dict(enumerate(["O", "B-PER", "[PAD]", "X"]))
    model.save_pretrained(tmp_path / "model")
    BertTokenizerFast.from_pretrained(classifier).save_pretrained(tmp_path / "model")
    assert load_teacher(str(tmp_path / "model")).types == ("PER",)
    assert label("Ann saw Lee Danish", "--model", tmp_path / "model")[0].tags == ["B-PER", "O", "?", "?"]


def test_a_model_with_no_limit_of_length_labels(classifier, tmp_path):
    """XLNet says that it has -1 positions."""
    config = XLNetConfig(vocab_size=12, d_model=4, n_layer=1, n_head=1, d_inner=4, id2label=dict(enumerate(TAGS)))
    model = XLNetForTokenClassification(config)
    model.classifier.bias.data[1] = 100
    model.save_pretrained(tmp_path)
    BertTokenizerFast.from_pretrained(classifier).save_pretrained(tmp_path)
    [labels] = load_teacher(str(tmp_path)).label_tokens([["Ann"] * 600])
    assert [label[:3] for label in labels] == [(place, place + 1, ("PER",)) for place in range(600)]


def test_a_spacy_folder_runs_nothing_of_its_own(tmp_path, monkeypatch):
    pipeline = spacy.blank("xx")
    pipeline.add_pipe("ner").add_label("LOC")
    pipeline.initialize()
    pipeline.to_disk(folder := tmp_path / "places")
    (folder / "__init__.py").write_text("raise AssertionError('imported')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    assert load_teacher("places").types == ("LOC",)
    config = (folder / "config.cfg").read_text()
    for own, other in [('factory = "ner"', 'factory = "transformer"'), ("spacy.HashEmbedCNN.v2", "PyTorchLSTM.v1")]:
        (folder / "config.cfg").write_text(config.replace(own, other))
        with pytest.raises(InputError, match="could run code that the folder brings"):
            load_teacher("places")


def test_a_spacy_pipeline_of_rules_claims_only_its_names(label, tmp_path):
    pipeline = spacy.blank("xx")
    pipeline.to_disk(tmp_path / "blank")
    pipeline.add_pipe("entity_ruler").add_patterns([{"label": "LOC", "pattern": "Port Avelle"}])
    pipeline.to_disk(tmp_path / "rules")
    assert label("To Port Avelle", "--model", tmp_path / "rules")[0].tags == ["?", "B-LOC", "I-LOC"]
    with pytest.raises(InputError, match="no component that finds entities"):
        load_teacher(str(tmp_path / "blank"))


def test_an_archive_labels_as_it_tags(label, archive, fixtures):
    text = (fixtures / "corpus" / "dev.jsonl").read_text(encoding="utf-8")
    labelled = label(text, "--model", archive, "--min-confidence", 0, "--input-labels", "ignore")
    predictions = weak_ner.load(archive).tag_tokens([sentence.tokens for sentence in labelled])
    assert [sentence.tags for sentence in labelled] == [prediction["tags"] for prediction in predictions]
    assert any(sentence.labels for sentence in labelled)
