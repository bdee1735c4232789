"""`softlexicon train`: labelled text in, a checkpoint out."""

from pathlib import Path
from typing import Annotated, Any

import typer

from softlexicon.cli import options
from softlexicon.cli.settings import (
    Assignments,
    DefaultLexicon,
    NoDefaultLexicon,
    Output,
    Preset,
    SettingsFile,
    read_settings,
)

VectorFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Starting vectors in word2vec or gensim form.")
]


def train(
    output: Output,
    files: options.Files = None,
    dev: options.Dev = None,
    dataset: options.Dataset = None,
    data_dir: options.DataDir = None,
    split: options.Split = None,
    label: options.Label = None,
    lexicon: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[TYPE=]FILE", help="A term list, or a folder from `lexicon build`. Repeatable."
        ),
    ] = None,
    default_lexicon: DefaultLexicon = "both",
    no_default_lexicon: NoDefaultLexicon = False,
    unlabeled: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Raw text for counts, vectors and teachers. Repeatable."),
    ] = None,
    char_vectors: VectorFile = None,
    bigram_vectors: VectorFile = None,
    word_vectors: VectorFile = None,
    freeze_vectors: Annotated[
        bool, typer.Option("--freeze-vectors", help="Keep the starting vectors.")
    ] = False,
    preset: Preset = "default",
    encoder: Annotated[
        str | None, typer.Option(metavar="NAME", help="A pretrained encoder's Hub id or folder.")
    ] = None,
    freeze_encoder: Annotated[
        bool, typer.Option("--freeze-encoder", help="Do not fine-tune the encoder.")
    ] = False,
    teacher: Annotated[
        list[str] | None, typer.Option(metavar="MODEL", help="A model that labels the raw text. Repeatable.")
    ] = None,
    from_model: Annotated[
        str | None, typer.Option("--from", metavar="MODEL", help="Train this model further.")
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, help="Default: the preset's, or more on little data.")
    ] = None,
    seed: options.Seed = options.DEFAULT_SEED,
    settings: SettingsFile = None,
    assignments: Assignments = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with a run that was stopped.")] = False,
    push_to_hub: Annotated[
        str | None, typer.Option(metavar="ID", help="Also push the checkpoint, privately.")
    ] = None,
    public: Annotated[
        bool, typer.Option("--public", help="Let --push-to-hub use a public repository.")
    ] = False,
) -> None:
    """Train a model and write its best epoch to DIR."""
    from datasets_scripts.corpora.selection import load_splits
    from datasets_scripts.files.outputs import require_free_folder

    require_free_folder(output)
    parts = load_splits(files, dataset, data_dir, split, seed, label, dev=dev, need="train")
    vectors = {"characters": char_vectors, "bigrams": bigram_vectors, "words": word_vectors}
    flags = {
        "encoder": encoder,
        "epochs": epochs,
        "freeze_encoder": freeze_encoder,
        "freeze_vectors": freeze_vectors,
    }
    arguments: dict[str, Any] = {
        "preset": preset,
        "lexicon": lexicon,
        "default_lexicon": "none" if no_default_lexicon else default_lexicon,
        "unlabeled": unlabeled,
        "vectors": {table: path for table, path in vectors.items() if path},
        "teachers": teacher,
        "from_model": from_model,
        "seed": seed,
        "resume": resume,
        "push_to_hub": push_to_hub,
        "public": public,
        "dataset_name": dataset,
    }
    arguments |= read_settings(settings, assignments) | {
        name: value for name, value in flags.items() if value
    }

    from softlexicon.training.run import train as run

    run(parts["train"], output, parts.get("dev"), **arguments)
