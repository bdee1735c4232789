"""The public data that the benchmarks use."""

import os
from pathlib import Path

from datasets_scripts.corpora.swap import SWAP
from datasets_scripts.corpus import read_corpus
from datasets_scripts.term_lists.words import Term, read_terms
from datasets_scripts.texts import read_texts
from softlexicon.lexicons.defaults import default_lexicon

FILES = {  # train, dev, test
    "ccks2019": ("subtask1_training_part?.txt", None, "subtask1_test_set_with_answer.json"),
    "resume": ("train.char.bmes", "dev.char.bmes", "test.char.bmes"),
    "weibo": ("*.train", "*.dev", "*.test"),
    "cmedqaner": ("train.txt", "dev.txt", "test.txt"),
    "cmeee": ("train_data.txt", None, "CMeEE_dev.json"),  # its test labels are not public
}


def data_folder() -> Path:
    if "SOFTLEXICON_DATA" not in os.environ:
        raise SystemExit("Set SOFTLEXICON_DATA to the data folder; docs/accuracy.md gives its layout.")
    return Path(os.environ["SOFTLEXICON_DATA"])


def parts(corpus: str) -> list:
    """The train, dev and test records. Dev is None where the corpus has none."""
    folder = data_folder() / corpus
    return [pattern and read_corpus(sorted(folder.glob(pattern))).records for pattern in FILES[corpus]]


def notes(step: int = 1) -> list[str]:
    """The unlabelled notes: all those of 2020, and one in `step` of the earlier ones."""
    earlier, latest = (
        [row["text"] for row in read_texts(sorted(data_folder().glob(f"unlabeled/ccks{year}*.txt")))]
        for year in ("201", "2020")
    )
    return earlier[::step] + latest


def swapped_terms(kind: str = "both") -> list[Term]:
    """The default lexicon, with THUOCL and the ICD tables as medical lists, swapped as CCKS2019 is."""
    terms = default_lexicon(kind)
    if kind != "general":
        for source in ("{}/THUOCL_medical.txt", "Procedure={}/SS_INFO.dat", "Dis={}/ZD_INFO.dat"):
            terms += read_terms(source.format(data_folder() / "terms"))
    return [term._replace(word=term.word.translate(SWAP)) for term in terms]


def swapped_notes(folder: Path, step: int = 1) -> Path:
    """Write the notes, swapped as CCKS2019 is, into `folder`."""
    path = folder / f"notes-{step}.txt"
    if not path.exists():
        path.write_text("".join(f"{text.translate(SWAP)}\n" for text in notes(step)), "utf-8")
    return path
