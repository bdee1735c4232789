"""A whole run of `predict`, from a job to its outputs."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from pathlib import Path

from datasets_scripts.files.outputs import open_output
from datasets_scripts.formats.writing import write_records
from datasets_scripts.records import Record
from softlexicon.annotation import distributed
from softlexicon.annotation.annotator import Annotator
from softlexicon.annotation.choosing import choose_for_review
from softlexicon.annotation.intake import Intake
from softlexicon.annotation.job import Job
from softlexicon.annotation.journal import Journal, as_json_lines

Lots = Iterable[list[Record]]
Page = AbstractContextManager[Callable[[Record], None]]  # gives a function to call with each record


def run(job: Job, page: Page | None = None) -> None:
    """Write the job's output, and show each record to `page`. Work is kept until a file is complete."""
    intake = Intake(job)
    if not job.output_file:
        annotator = Annotator(job.model, job.annotator_options)
        lots = _until_fault(annotator.annotate_all(intake.prompt_lots()), intake)
        if distributed.is_first_process():
            _write(job, annotator, _shown(_chosen(lots, job), page), job.output)
        else:
            deque(lots, maxlen=0)
        return
    journal = Journal(job.output_file)
    with journal.held() if distributed.is_first_process() else nullcontext():
        annotator = Annotator(job.model, job.annotator_options)
        journal.fill(intake.lots(), annotator.annotate_all, annotator.stamp(), job.resume)
        if not distributed.is_first_process():
            return
        intake.finish()
        with journal.delivering() as path:
            if job.form == "jsonl" and not (page or job.group_by or job.review):
                with path.open("wb") as stream:
                    journal.copy_to(stream)
            else:
                _write(job, annotator, _shown(_chosen(journal.records(), job), page), path)


def annotated(job: Job, page: Page | None = None) -> Iterator[Record]:
    """The job's records, for a caller that shows them itself."""
    intake = Intake(job)
    lots = Annotator(job.model, job.annotator_options).annotate_all(intake.prompt_lots())
    return chain.from_iterable(_shown(_chosen(_until_fault(lots, intake), job), page))


def _until_fault(lots: Lots, intake: Intake) -> Lots:
    yield from lots
    if distributed.is_first_process():  # were another to fail first, torchrun would stop this one
        intake.finish()


def _chosen(lots: Lots, job: Job) -> Lots:
    return [choose_for_review(chain.from_iterable(lots), job.review)] if job.review else lots


def _shown(lots: Lots, page: Page | None) -> Lots:
    if page is None:
        yield from lots
        return
    with page as show:
        for lot in lots:
            for record in lot:
                show(record)
            yield lot


def _write(job: Job, annotator: Annotator, lots: Lots, path: Path | None) -> None:
    if job.group_by:
        from softlexicon.annotation.fact_tables import write_facts

        write_facts(chain.from_iterable(lots), path, job.group_by, job.form, annotator.context)
    elif job.form == "jsonl":
        with open_output(path, binary=True) as stream:
            for lot in lots:
                stream.write(as_json_lines(lot))
                stream.flush()
    else:
        write_records(chain.from_iterable(lots), path, job.form)
