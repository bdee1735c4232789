"""The options that choose labelled data, shared by the commands. `load_splits` takes their values."""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_SEED = 42

Files = Annotated[
    list[str] | None,
    typer.Argument(metavar="[FILE]...", help="Labelled files or brat folders.", show_default=False),
]
Dev = Annotated[
    list[str] | None, typer.Option("--dev", metavar="FILE", help="Labelled dev data. Repeatable.")
]
Dataset = Annotated[
    str | None,
    typer.Option(
        "--dataset",
        metavar="NAME",
        help="A corpus by name: starter, ccks2019, ccks2019-published, cmeee, cmedqaner, resume, weibo, "
        "or owner/name on the Hub.",
    ),
]
DataDir = Annotated[
    Path | None,
    typer.Option("--data-dir", metavar="DIR", help="Where the dataset's files lie, or are downloaded to."),
]
Split = Annotated[
    str | None,
    typer.Option("--split", metavar="8:1:1", help="Deal all records into train, dev and test, by --seed."),
]
Seed = Annotated[int, typer.Option("--seed", min=0, max=2**32 - 1, help="The seed of all random choices.")]
Label = Annotated[
    str | None, typer.Option("--label", metavar="TYPE", help="The type of terms whose file gives none.")
]

# With `Label`, these make a `Reading`.
Format = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="NAME",
        help="The labelled files' format: jsonl, doccano, label-studio, conll, brat, ccks2017, cmeee, "
        "inline, table or review. Default: told from their content.",
    ),
]
Fields = Annotated[
    list[str] | None,
    typer.Option(
        "--field",
        metavar="ROLE=NAME",
        help="The field or column that holds the text, entities, word, label, start or end, as in "
        "text=正文. CoNLL's columns go by number. Repeatable.",
    ),
]
Offsets = Annotated[
    str | None,
    typer.Option(
        "--offsets",
        metavar="HOW",
        help="How the labelled files count: exclusive (from 0, end excluded), inclusive, from-1 (end "
        "included), from-1-exclusive, utf-16, crlf-as-one or lf-as-two.",
    ),
]
