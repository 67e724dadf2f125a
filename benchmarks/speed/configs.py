"""One network, optimizer and batch size, as a config for `weak_tagger` and as one for allennlp-models' `crf_tagger`.

By word it is Cao et al.'s network (`bilstm_crf`); by character, Yang et al.'s (`lstm_crf`), with Viterbi decoding.
"""

from weak_ner.learning.recipes import fill_in

EVALUATION_BATCH = 256


def ours(corpus, train, dev, epochs=1):
    recipe, phase = ("lstm_crf", "joint") if corpus.by_character else ("bilstm_crf", "sequence_labelling")
    paths = {"train_data_path": {"gold": [str(train)]}, "validation_data_path": dev and str(dev)}
    config = fill_in(recipe, paths, extension=f"{{ {phase}+:: {{ epochs: {epochs} }} }}")
    config["model"]["decoding"] = "viterbi"
    config["validation_data_loader"]["batch_size"] = EVALUATION_BATCH
    return config


def stock_reader(corpus):
    indexers = {"words": {"type": "single_id"}}
    if not corpus.by_character:
        indexers["characters"] = {"type": "characters", "min_padding_length": 3}
    return {"type": "sequence_tagging", "token_delimiter": "\t", "token_indexers": indexers}


def crf_tagger(corpus, train, dev):
    """Batches of similar length, and the same fused optimizer where ours has one: the peer at its best."""
    twin = ours(corpus, train, dev)
    network, (phase,) = twin["model"], twin["trainer"]["callbacks"][0]["phases"]
    width, hidden = network["embedders"]["words"]["dim"], network["encoder"]["hidden_size"]
    embedders = {"words": {"type": "embedding", "embedding_dim": width}}
    if spelling := network["embedders"].get("characters"):
        filters = {"num_filters": spelling["filters"], "ngram_filter_sizes": [spelling["width"]]}
        embedders["characters"] = {
            "type": "character_encoding",
            "embedding": {"embedding_dim": spelling["dim"], "vocab_namespace": "token_characters"},
            "encoder": {"type": "cnn", "embedding_dim": spelling["dim"], "conv_layer_activation": "tanh", **filters},
        }
        width += spelling["filters"]
    model = {
        "type": "crf_tagger",
        "label_encoding": "BIO",
        "text_field_embedder": {"token_embedders": embedders},
        "encoder": {"type": "lstm", "input_size": width, "hidden_size": hidden, "bidirectional": True},
        "dropout": network["dropout"],
    }
    if "feedforward" in network:
        model["feedforward"] = network["feedforward"] | {"input_dim": 2 * hidden}
    return {
        "train_data_path": str(train),
        "validation_data_path": str(dev),
        "dataset_reader": stock_reader(corpus),
        "data_loader": {"batch_sampler": {"type": "bucket", "batch_size": phase["batch_size"]}},
        "validation_data_loader": {"batch_sampler": {"type": "bucket", "batch_size": EVALUATION_BATCH}},
        "model": model,
        "trainer": {
            "optimizer": twin["trainer"]["optimizer"],
            "num_epochs": 1,
            "validation_metric": "+f1-measure-overall",
            "enable_default_callbacks": False,
            "run_confidence_checks": False,
        },
    }
