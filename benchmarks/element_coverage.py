"""Measure the share of the characters in a table's procedure names that typed elements cover.

SOFTLEXICON_DATA=DIR python -m benchmarks.element_coverage   # reads DIR/terms/SS_INFO.dat
python -m benchmarks.element_coverage TABLE                  # any term list or code table
"""

import os
import sys
from collections import Counter
from pathlib import Path

from datasets_scripts.term_lists.words import read_terms
from softlexicon.terms.elements import ELEMENT_TYPES, ElementSplitter


def main(table: Path) -> None:
    names = [term.word for term in read_terms(table)]
    characters: Counter[str | None] = Counter()
    in_single_characters = whole_names = with_leading_term = 0
    for elements in ElementSplitter().split_all(names):
        for element in elements:
            characters[element["type"]] += len(element["text"])
            in_single_characters += bool(element["type"]) and len(element["text"]) == 1
        whole_names += all(element["type"] for element in elements)
        with_leading_term += any(element["type"] == "Lea" for element in elements)
    total = characters.total()
    covered = total - characters[None]
    print(f"{len(names):,} names, {total:,} characters (punctuation and function words included)")
    print(f"characters covered: {covered / total:.1%}")
    print(f"  by elements of two characters or more: {(covered - in_single_characters) / total:.1%}")
    print("  by type: " + ", ".join(f"{name} {characters[name] / total:.1%}" for name in ELEMENT_TYPES))
    print(f"names covered whole: {whole_names / len(names):.1%}")
    print(f"names with a leading term: {with_leading_term / len(names):.1%}")


if __name__ == "__main__":
    if len(sys.argv) == 2:
        main(Path(sys.argv[1]))
    elif len(sys.argv) == 1 and os.environ.get("SOFTLEXICON_DATA"):
        main(Path(os.environ["SOFTLEXICON_DATA"], "terms", "SS_INFO.dat"))
    else:
        sys.exit(__doc__)
