"""The starter corpus and lexicon, both model-written and model-labelled."""

import re
from operator import itemgetter
from pathlib import Path

from datasets_scripts.records import Entity, Record
from datasets_scripts.term_lists.words import Term

_FOLDER = Path(__file__).parent
_MARK = re.compile(r"\{([^{}:]+):|(\})|([^{}]+|\{)")
_MENTION_LABELS = {"diseases": "疾病和诊断", "drugs": "药物", "procedures": "手术", "symptoms": "症状"}
LINE_BREAK = "⏎"  # stands for one inside a record


def parse_inline(line: str) -> Record:
    """Read a text whose entities are written in place, as in `因{症状:{解剖部位:腹}痛}入院。`."""
    text, entities, unclosed = "", [], []
    for label, closing, plain in _MARK.findall(line):
        if label:
            unclosed.append(Entity(start=len(text), end=len(text), label=label))
            entities.append(unclosed[-1])
        elif closing:
            unclosed.pop()["end"] = len(text)
        else:
            text += plain.replace(LINE_BREAK, "\n")
    return Record(text=text, entities=sorted(entities, key=itemgetter("start", "end")))


def starter_genres() -> dict[str, list[Record]]:
    paths = sorted((_FOLDER / "corpus").glob("*.txt"))
    return {path.stem: list(map(parse_inline, _lines(path))) for path in paths}


def starter_corpus() -> list[Record]:
    return [record for genre in starter_genres().values() for record in genre]


def starter_mentions() -> dict[str, list[str]]:
    """Whole names by label, where the lexicon has their elements."""
    return {label: _lines(_FOLDER / "mentions" / f"{name}.txt") for name, label in _MENTION_LABELS.items()}


def starter_lexicon() -> list[Term]:
    """One term a word, typed by the files that list it."""
    types: dict[str, tuple[str, ...]] = {}
    for path in sorted((_FOLDER / "lexicon").glob("*.txt")):
        for word in dict.fromkeys(_lines(path)):
            types[word] = (*types.get(word, ()), path.stem)
    return [Term(word, types=own) for word, own in types.items()]


def _lines(path: Path) -> list[str]:
    return [line.strip() for line in path.read_text("utf-8").splitlines() if line.strip()]
