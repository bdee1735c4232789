"""`softlexicon lexicon`: build a lexicon from raw text, or add words to a trained model."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from softlexicon.cli.settings import (
    Assignments,
    DefaultLexicon,
    NoDefaultLexicon,
    Output,
    Preset,
    SettingsFile,
    settled,
)

lexicon = typer.Typer(help="Build a lexicon from raw text, or add words to a model.", no_args_is_help=True)


@lexicon.command()
def build(
    context: typer.Context,
    output: Output,
    unlabeled: Annotated[list[Path], typer.Option(metavar="FILE", help="Raw text. Repeatable.")],
    lexicon: Annotated[
        list[str] | None, typer.Option(metavar="[TYPE=]FILE", help="A term list. Repeatable.")
    ] = None,
    default_lexicon: DefaultLexicon = "both",
    no_default_lexicon: NoDefaultLexicon = False,
    preset: Preset = "default",
    seed: Annotated[int, typer.Option(help="Makes the vectors repeatable.")] = 42,
    settings: SettingsFile = None,
    assignments: Assignments = None,
) -> None:
    """Count words in raw text and train vectors on it, for `train --lexicon DIR`."""
    from softlexicon.training.pretraining import build_lexicon

    options = settled(
        context,
        settings,
        assignments,
        unlabeled=unlabeled,
        lexicon=lexicon,
        default_lexicon=default_lexicon,
        preset=preset,
        seed=seed,
    )
    if no_default_lexicon:
        options["default_lexicon"] = "none"
    build_lexicon(output, **options)
    print(f"Wrote {output}", file=sys.stderr)


@lexicon.command()
def add(
    model: Annotated[str, typer.Argument(help="A model's folder or Hub id.")],
    files: Annotated[list[str], typer.Argument(metavar="[TYPE=]FILE...", help="Term lists.")],
    output: Output,
    word_column: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column of words, by header or number.")
    ] = None,
    type_column: Annotated[str | None, typer.Option(metavar="COLUMN", help="The column of types.")] = None,
) -> None:
    """Copy a model with more words in its lexicon. It uses them at once, with no training."""
    from datasets_scripts.files.sources import with_columns
    from softlexicon.lexicons.defaults import read_all_terms

    terms = read_all_terms([with_columns(file, word=word_column, type=type_column) for file in files])
    from softlexicon.checkpoints.adding_words import add_words  # slow, so a bad list is refused first

    added = add_words(model, terms, output)
    print(f"Wrote {output}, with {added:,} new words of {len(terms):,}.", file=sys.stderr)
