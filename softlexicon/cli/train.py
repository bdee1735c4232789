"""`softlexicon train`: labelled text in, a checkpoint out."""

from pathlib import Path
from typing import Annotated

import typer

from datasets_scripts.errors import InputError
from softlexicon.cli import options
from softlexicon.cli.settings import (
    Assignments,
    DefaultLexicon,
    NoDefaultLexicon,
    Output,
    Preset,
    SettingsFile,
    settled,
)

# A settings file may come from someone else, so it can neither run code nor publish.
OPTIONS_ONLY = ("allow_pickle", "push_to_hub", "public", "data", "dev", "test", "output")

VectorFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Starting vectors in word2vec or gensim form.")
]


def train(
    context: typer.Context,
    output: Output,
    files: options.Files = None,
    dev: options.Dev = None,
    dataset: options.Dataset = None,
    data_dir: options.DataDir = None,
    split: options.Split = None,
    label: options.Label = None,
    format: options.Format = None,
    field: options.Fields = None,
    offsets: options.Offsets = None,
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
    char_vectors: Annotated[
        str | None,
        typer.Option(metavar="SOURCE", help="Starting vectors: a file, an encoder's folder, or hf:ENCODER."),
    ] = None,
    bigram_vectors: VectorFile = None,
    word_vectors: VectorFile = None,
    allow_pickle: Annotated[
        bool, typer.Option("--allow-pickle", help="Open gensim's own vector files, which can run any code.")
    ] = False,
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
    distill: Annotated[
        bool, typer.Option("--distill", help="First train small teachers and a BERT, on --unlabeled text.")
    ] = False,
    save_teacher: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also keep the BERT that --distill trains.")
    ] = None,
    teachers: Annotated[
        list[str] | None,
        typer.Option("--teacher", metavar="MODEL", help="A model that labels the raw text. Repeatable."),
    ] = None,
    from_model: Annotated[
        str | None, typer.Option("--from", metavar="MODEL", help="Train this model further.")
    ] = None,
    keep_labels: Annotated[
        bool | None,
        typer.Option(
            help="Keep that model's labels that the data does not mark. Default: if the two share any label."
        ),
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
    """Train a model and write its best epoch to DIR.

    With no labelled files, the typed terms of --lexicon label the --unlabeled text.
    """
    from datasets_scripts.corpora.selection import load_splits, pooled
    from datasets_scripts.corpus import Reading, read_corpus
    from datasets_scripts.files.outputs import require_free_folder

    require_free_folder(output)
    arguments = settled(
        context,
        settings,
        assignments,
        split=split,
        preset=preset,
        lexicon=lexicon,
        default_lexicon=default_lexicon,
        unlabeled=unlabeled,
        encoder=encoder,
        freeze_encoder=freeze_encoder,
        freeze_vectors=freeze_vectors,
        distill=distill,
        save_teacher=save_teacher,
        teachers=teachers,
        from_model=from_model,
        keep_labels=keep_labels,
        epochs=epochs,
        seed=seed,
        resume=resume,
    )
    for name in arguments.keys() & OPTIONS_ONLY:
        raise InputError(f"{name} is not a setting. Give it on the command line: see `train --help`.")
    if no_default_lexicon:
        arguments["default_lexicon"] = "none"
    vectors = {"characters": char_vectors, "bigrams": bigram_vectors, "words": word_vectors}
    arguments["vectors"] = arguments.get("vectors", {}) | {
        table: path for table, path in vectors.items() if path
    }
    if dataset:
        arguments.setdefault("dataset_name", f"{dataset} and the trainer's own data" if files else dataset)

    reading = Reading.from_options(format, field, offsets, label)
    is_labelled = files or dataset or data_dir or not arguments.get("unlabeled")
    parts = load_splits(files, dataset, data_dir, reading=reading) if is_labelled else {}
    if parts and arguments.get("split"):
        parts = {"train": pooled(parts.values())}
    if dev:
        parts["dev"] = read_corpus(dev, reading=reading)

    from softlexicon.training.run import train as run

    arguments |= {"allow_pickle": allow_pickle, "push_to_hub": push_to_hub, "public": public}
    run(parts.get("train"), output, parts.get("dev"), test=parts.get("test"), **arguments)
