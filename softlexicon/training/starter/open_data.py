"""The openly licensed files that the weights learn from. The checkpoint stores nothing of them."""

import re
from pathlib import Path

from datasets_scripts.term_lists.words import read_code_table, read_terms
from datasets_scripts.texts import read_texts

CONSULTATION_STEP = 4  # they are many, and much alike
_PLAIN_NAME = re.compile(r"(?!.*(其他|未特指|NOS|NEC|或|个人史))[一-鿿A-Za-z0-9Ⅰ-Ⅴ-]{2,18}")


def abstracts(data: Path) -> list[str]:
    return [row["text"] for row in read_texts(data / "journals/csl.txt")]


def consultations(data: Path) -> list[str]:
    return [row["text"] for row in read_texts(data / "unlabeled/dialogues.csv", "answer")][
        ::CONSULTATION_STEP
    ]


def untyped_words(data: Path) -> list[str]:
    return [term.word for term in read_terms(data / "terms/THUOCL_medical.txt")]


def diagnoses(data: Path) -> list[str]:
    """ICD-10's names of diseases and injuries: not its symptoms, causes or circumstances."""
    return _names(data / "terms/ZD_INFO.dat", r"[A-QS]")


def procedures(data: Path) -> list[str]:
    """ICD-9-CM-3's names of operations: not its examinations."""
    return [name for name in _names(data / "terms/SS_INFO.dat", r"[0-7]|8[0-6]") if name.endswith("术")]


def _names(table: Path, code: str) -> list[str]:
    rows = read_code_table(table)
    return [row.word for row in rows if re.match(code, row.code or "") and _PLAIN_NAME.fullmatch(row.word)]
