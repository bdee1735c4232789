"""What text loses as hospitals export it, and how often the lines of a list run together.

python -m benchmarks.exported_text MODEL LABELLED_FILE
"""

import html
import random
import sys
import unicodedata
from collections.abc import Callable
from itertools import accumulate

from opencc import OpenCC

import softlexicon
from softlexicon import Entity, Record

from .timing import print_header, print_row

Export = Callable[[str], list[str]]  # what is written for each character of a text

RADICALS = {unicodedata.normalize("NFKC", chr(code)): chr(code) for code in range(0x2F00, 0x2FD6)}
NAMED = {"“": "&ldquo;", "”": "&rdquo;", " ": "&nbsp;", "×": "&times;", "。": "。<br>"}
LISTS = 300


def converted(standard: str) -> Export:
    converter = OpenCC(standard)
    return lambda text: list(converter.convert(text))


EXPORTS: dict[str, Export] = {
    "As it is": list,
    "Traditional characters": converted("s2t"),
    "Traditional, as in Taiwan": converted("s2tw"),
    "Kangxi radicals": lambda text: [RADICALS.get(character, character) for character in text],
    "HTML entities and `<br>`": lambda text: [NAMED.get(each) or html.escape(each) for each in text],
    "Wrapped at 40": lambda text: [each + "\n" * (place % 40 == 39) for place, each in enumerate(text)],
}


def exported(record: Record, export: Export) -> Record:
    pieces = export(record["text"])
    starts = [0, *accumulate(map(len, pieces))]
    text, entities = "".join(pieces), []
    for entity in record["entities"]:
        start = starts[entity["start"]]
        word = text[start : starts[entity["end"]]].removesuffix("\n").removesuffix("<br>")
        entities.append(Entity(start=start, end=start + len(word), label=entity["label"]))
    return Record(text=text, entities=entities)


def main(model: str, file: str) -> None:
    ner, records = softlexicon.load(model), softlexicon.read_corpus(file).records
    labels = {entity["label"] for record in records for entity in record["entities"]}
    print_header("Text", "F1", "手术")
    for title, export in EXPORTS.items():
        gold = [exported(record, export) for record in records]
        scores = softlexicon.score(gold, softlexicon.relabel(softlexicon.tag_records(ner, gold), only=labels))
        print_row(title, f"{100 * scores['f1']:.2f}", f"{100 * scores['by_type']['手术']['f1']:.2f}")

    names = [
        record["text"][entity["start"] : entity["end"]]
        for record in records
        for entity in record["entities"]
        if entity["label"] == "手术"
    ]
    chance = random.Random(0)
    lists = [chance.sample(names, 3) for _ in range(LISTS)]
    print_header("Three names on three lines", "Lists that run together", "Names found exactly")
    for title, heading in (("Bare", ""), ("Under a heading", "手术名称：\n")):
        words = [{entity["word"] for entity in ner(heading + "\n".join(own))} for own in lists]
        merged = sum(any("\n" in word for word in found) for found in words)
        exact = sum(name in found for own, found in zip(lists, words, strict=True) for name in own)
        print_row(title, f"{merged / LISTS:.1%}", f"{exact / (3 * LISTS):.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
