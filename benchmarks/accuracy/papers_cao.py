"""The five systems and three ablations of Cao et al. 2019, on the corpora that we have."""

import json
from itertools import product
from pathlib import Path

from benchmarks.accuracy.runs import Run, table, weak_ner_command
from benchmarks.data.simulated_links import GOLD_FILES, simulate

SYSTEMS = {
    "CNN-CRF": "cnn_crf",
    "BiLSTM-CRF": "bilstm_crf",
    "Transformer-CRF": "transformer_crf",
    "BiLSTM-PCRF": "bilstm_pcrf",
    "ours": "ours",
}
COVERAGES = (0.0, 0.05, 0.1, 0.15, 0.2, 0.3)
ALPHAS = (0.0, 0.4, 0.7, 0.9, 1.0)
FEATURES = {  # lambda 1 to 3
    "none": (0, 0, 0),
    "f1": (1, 0, 0),
    "f2": (0, 1, 0),
    "f3": (0, 0, 1),
    "f2+f3": (0, 0.9, 0.1),
    "all": (0.3, 0.6, 0.1),
}
DUMPS = {
    "Latgalian": (
        "wikipedia/ltgwiki-2017-pages-articles.xml.bz2",
        Path(__file__).parents[1] / "data" / "types" / "ltg.jsonnet",
    ),
    "Setswana": ("wikipedia/tnwiki-20190720-pages-articles-multistream.xml.bz2", "wikipedia/tnwiki.types.json"),
}
WIKI_TYPES = ("PER", "LOC", "ORG")


def wiki_corpus(language, data, out, anchors_only):
    dump, types = DUMPS[language]
    folder = out / "corpora" / (language + "-anchors" * anchors_only)
    return weak_ner_command(
        "wiki", data / dump, "--types", data / types, *["--anchors-only"] * anchors_only, out=folder
    )


def _files(corpus, data, out):
    if corpus in GOLD_FILES:
        paths, only = simulate(corpus, data, out), None
    else:
        folder, only = wiki_corpus(corpus, data, out, anchors_only=True), WIKI_TYPES
        test = data / "setswana" / "test.txt" if corpus == "Setswana" else folder / "test.jsonl"
        paths = {"weak": folder / "train.jsonl", "dev": folder / "dev.jsonl", "test": test}
    vectors = weak_ner_command("vectors", paths["weak"], out=paths["weak"].with_name("vectors.txt"))
    scored = {part: paths[part] for part in ("dev", "test")}
    return {"weak": [paths["weak"]], "dev": paths["dev"], "scored": scored, "vectors": vectors, "only": only}


def _with_interval(result):
    if result is None:
        return "not run"
    test = result["test"]
    return f"{100 * test['f1']:.1f} ({100 * test['interval'][0]:.1f} to {100 * test['interval'][1]:.1f})"


def systems(data, out):
    files = {corpus: _files(corpus, data, out) for corpus in ("Latgalian", *GOLD_FILES)}
    runs = {
        (name, corpus): Run(f"{corpus} {name}", SYSTEMS[name], **files[corpus])
        for name, corpus in product(SYSTEMS, files)
    }

    def report():
        rows = [[name, *(_with_interval(runs[name, corpus].result(out)) for corpus in files)] for name in SYSTEMS]
        return table(["System", *files], rows)

    return list(runs.values()), report


def real_dumps(data, out):
    """The paper's labelling and recipe, from dump to score."""
    runs = {corpus: Run(f"{corpus} ours", "ours", **_files(corpus, data, out)) for corpus in DUMPS}

    def report():
        rows = []
        for corpus, run in runs.items():
            if result := run.result(out):
                test = result["test"]
                shares = (f"{100 * test[kind]:.1f}" for kind in ("precision", "recall"))
                rows.append([corpus, *shares, _with_interval(result), test["correct"], test["predicted"], test["gold"]])
        return table(["Dump", "P", "R", "F1", "Correct", "Predicted", "In the test file"], rows)

    return list(runs.values()), report


def ablations(data, out):
    files = _files("Yoruba", data, out)

    def variant(name, reader, is_default):
        extension = f"{{ dataset_reader+: {json.dumps(reader)} }}"
        return Run(
            "Yoruba ours" + f" {name}" * (not is_default), "ours", extension="{}" if is_default else extension, **files
        )

    # Without confidences of their own, simulated links have Eq 2 equal to Eq 3, so both thresholds move together.
    by_coverage = {n: variant(f"coverage {n}", {"min_coverage": n, "min_confidence": n}, n == 0.1) for n in COVERAGES}
    by_alpha = {a: variant(f"alpha {a}", {"unknown": {"type": "sampled", "alpha": a}}, a == 0.9) for a in ALPHAS}
    by_features = {}
    for name, lambdas in FEATURES.items():
        policy = dict(zip(("adjacent", "outside_names", "common"), lambdas, strict=True), type="sampled")
        by_features[name] = variant(f"features {name}", {"unknown": policy}, name == "f2+f3")
    panels = {"coverage threshold": by_coverage, "alpha": by_alpha, "features": by_features}

    def report():
        done = {
            name: {key: one for key, run in panel.items() if (one := run.result(out))} for name, panel in panels.items()
        }
        _plot(done, out / "ablations.png")
        rows = [
            [name, key, *(f"{100 * one['test'][kind]:.1f}" for kind in ("precision", "recall")), _with_interval(one)]
            for name, panel in done.items()
            for key, one in panel.items()
        ]
        return table(["Setting", "Value", "P", "R", "F1"], rows)

    return list({run.name: run for panel in panels.values() for run in panel.values()}.values()), report


def _plot(panels, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(12, 3.4), layout="constrained")
    axes = dict(zip(panels, figure.subplots(1, 3), strict=True))
    for name, panel in panels.items():
        tests = [one["test"] for one in panel.values()]
        f1 = [100 * test["f1"] for test in tests]
        errors = [[abs(100 * (test["interval"][side] - test["f1"])) for test in tests] for side in (0, 1)]
        axes[name].errorbar(list(panel), f1, errors, fmt="o" if name == "features" else "o-", capsize=3, label="F1")
        axes[name].set(xlabel=name, ylabel="test score, %")
    for kind in ("precision", "recall"):
        axes["alpha"].plot(
            list(panels["alpha"]), [100 * one["test"][kind] for one in panels["alpha"].values()], ":", label=kind
        )
    axes["alpha"].legend()
    time, by_coverage = axes["coverage threshold"].twinx(), panels["coverage threshold"]
    time.plot(list(by_coverage), [one["seconds"] for one in by_coverage.values()], "s--", color="tab:red")
    time.set_ylabel("training, CPU seconds", color="tab:red")
    time.set_ylim(bottom=0)
    figure.savefig(path, dpi=80)
