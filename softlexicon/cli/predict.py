"""`softlexicon predict`: texts in, records with entities out."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from softlexicon.annotation.options import Options
from softlexicon.cli.annotating import with_annotator_options


@with_annotator_options
def predict(
    model: Annotated[str, Argument(help="starter, or a model's folder or Hub id.")],
    files: Annotated[
        list[Path] | None, Argument(help="Text, JSON Lines, tables or folders. Default: standard input.")
    ] = None,
    text: Annotated[list[str] | None, Option(help="A text to tag, in place of files. Repeatable.")] = None,
    column: Annotated[
        list[str] | None, Option(metavar="NAME", help="The column of text. Repeatable.")
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="JSON Lines, or a row an entity in .csv or .xlsx."),
    ] = None,
    to: Annotated[
        str | None,
        Option(
            metavar="FORM", help="jsonl, doccano, label-studio, conll, csv, tsv or xlsx. Default: by name."
        ),
    ] = None,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a page of coloured entities.")
    ] = None,
    group_by: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Write a row for each fact of each stay in this column. Repeatable."),
    ] = None,
    review: Annotated[
        int | None, Option(min=1, metavar="N", help="Write only the N texts whose review would help most.")
    ] = None,
    keep_going: Annotated[
        bool, Option("--keep-going", help="Answer a bad row with an empty record that has an `error`.")
    ] = False,
    resume: Annotated[bool, Option(help="Reuse what a stopped run to this --output finished.")] = True,
    *,
    options: Options,
) -> None:
    """Tag texts. Writes one record for each input, in order, or a table of facts."""
    from softlexicon.annotation import running
    from softlexicon.annotation.job import Job

    job = Job(
        model,
        replace(options, context=True) if group_by else options,
        files=files or (),
        texts=text or (),
        columns=column or (),
        output=output,
        to=to,
        page=html,
        group_by=group_by or (),
        review=review,
        keep_going=keep_going,
        resume=resume,
    )
    page = None
    if html:
        from softlexicon.reports.pages import open_predictions_page

        page = open_predictions_page(html, Path(model).name, job.key_columns)
    if text and sys.stdout.isatty() and not (output or to or group_by or options.elements):
        from softlexicon.reports.highlighting import print_highlighted

        print_highlighted(running.annotated(job, page))
    else:
        running.run(job, page)
