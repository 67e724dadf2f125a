import os
import shlex
from pathlib import Path

import click

from weak_ner.cli import corpus_options as options


@click.command()
@click.argument("model")
@click.option("--out", metavar="DIR", required=True, help="The folder to write.")
@click.option("--name", metavar="NAME", help="What the package is installed and imported as, such as my_tagger.")
@click.option(
    "--to",
    type=click.Choice(["package", "hugging-face"]),
    default="package",
    show_default=True,
    help="A package on ONNX Runtime, or a pretrained encoder without its CRF, for transformers.",
)
@click.option("--int8", is_flag=True, help="Round the weights: smaller, and faster for an encoder. A few names change.")
@options.force_option
def export(model: str, out: str, name: str | None, to: str, int8: bool, force: bool) -> None:
    """Write a model for use without weak_ner, PyTorch or AllenNLP."""
    if to == "package" and not name:
        raise click.UsageError("A package needs a --name, such as my_tagger.")
    if to != "package" and int8:
        raise click.UsageError("--int8 is for --to package.")

    os.environ.setdefault("TORCH_CPP_LOG_LEVEL", "ERROR")  # the tracer warns of every LSTM
    import weak_ner
    from weak_ner.corpus.files import check_output
    from weak_ner.tagging.export.folder import whole_folder
    from weak_ner.tagging.export.hugging_face import WITHOUT_CRF, write_classifier
    from weak_ner.tagging.export.package import check_name, write_package

    if name and to == "package":
        check_name(name)
    archive = Path(model, "model.tar.gz") if Path(model).is_dir() else model
    check_output(Path(out).absolute(), [archive], force)
    loaded = weak_ner.load(model, "cpu").model
    with whole_folder(Path(out)) as folder:
        if name and to == "package":
            write_package(loaded, folder, name, int8)
            path = shlex.quote(out if Path(out).is_absolute() or out.startswith(".") else f"./{out}")
            advice = f"Next: pip install {path}, and then in Python: import {name}; {name}.load().tag(text)"
        else:
            write_classifier(loaded, folder, name or "A named-entity tagger")
            advice = f"{WITHOUT_CRF} Its README.md shows how to load it."
    click.echo(f"Wrote {out}. {advice}", err=True)
