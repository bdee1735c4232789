"""Accuracy and speed of code suggestions, beside character TF-IDF.

SOFTLEXICON_DATA=... python -m benchmarks.coding [--studied-only]
"""

import argparse
import csv
import os
import random
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer

from datasets_scripts.term_lists.words import Term, read_code_table
from softlexicon.terms.coding.suggester import CodeSuggester

FOLDS = 5
READY = "import sys; from softlexicon import CodeSuggester as S; S(sys.argv[1]).suggest('胃切除')"

Answers = dict[str, list[str]]  # standard names for each name, right or suggested


def read_answers(path: Path) -> Answers:
    answers = defaultdict(list)
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            answers[row["term"]].append(row["standard_name"])
    return answers


def by_tfidf(table: list[Term], names: list[str]) -> Answers:
    standard = list(dict.fromkeys(term.word for term in table))
    vectorizer = TfidfVectorizer(analyzer="char", ngram_range=(1, 2))
    vectors = vectorizer.fit_transform(standard)
    best = (-(vectorizer.transform(names) @ vectors.T).toarray()).argsort(1, kind="stable")[:, :5]
    return {name: [standard[index] for index in row] for name, row in zip(names, best, strict=True)}


def by_suggester(suggester: CodeSuggester, names: list[str]) -> Answers:
    """Merge the candidates of a name's parts by score, so that a name gets five guesses in all."""
    found = {}
    for name, parts in zip(names, suggester.suggest_all(names), strict=True):
        candidates = [candidate for part in parts for candidate in part["candidates"]]
        found[name] = [candidate["name"] for candidate in sorted(candidates, key=lambda c: -c["score"])[:5]]
    return found


def with_examples(table: list[Term], names: list[str], answers: Answers) -> Answers:
    found = {}
    for fold in range(FOLDS):
        tested = names[fold::FOLDS]
        examples = [(name, answer) for name in names if name not in tested for answer in answers[name]]
        found |= by_suggester(CodeSuggester(table, examples), tested)
    return found


def accuracy(found: Answers, answers: Answers, names: list[str], top: int) -> float:
    return sum(not set(found[name][:top]).isdisjoint(answers[name]) for name in names) / len(names)


def report_speed(table: Path, names: list[str]) -> None:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", READY, table], check=True)
    print(f"Ready, from starting Python to the first suggestion: {time.perf_counter() - start:.2f} s")
    suggester = CodeSuggester(table)
    start = time.perf_counter()
    list(suggester.suggest_all(names))
    print(f"Names a second, each seen once: {len(names) / (time.perf_counter() - start):,.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studied-only", action="store_true", help="leave the held-out half unscored")
    studied_only = parser.parse_args().studied_only
    data = Path(os.environ["SOFTLEXICON_DATA"])
    table = read_code_table(data / "procedure-coding" / "codes.tsv")
    answers = read_answers(data / "procedure-coding" / "pairs.csv")
    names = sorted(answers)
    random.Random(0).shuffle(names)
    halves = {"Held-out": names[len(names) // 2 :], "Studied": names[: len(names) // 2]}
    if studied_only:
        del halves["Held-out"]
        names = halves["Studied"]
    systems = {
        "Character TF-IDF": by_tfidf(table, names),
        "`code`": by_suggester(CodeSuggester(table), names),
        f"`code --examples`, {FOLDS}-fold": with_examples(table, names, answers),
    }
    print("| System |", *(f"{half}: first | {half}: top five |" for half in halves))
    print("|---" * (1 + 2 * len(halves)) + "|")
    for system, found in systems.items():
        figures = (accuracy(found, answers, half, top) for half in halves.values() for top in (1, 5))
        print(f"| {system} |", *(f"{figure:.1%} |" for figure in figures))
    report_speed(data / "terms" / "SS_INFO.dat", names)


if __name__ == "__main__":
    main()
