"""Accuracy and speed of coding.

SOFTLEXICON_DATA=DIR python -m benchmarks.coding procedures|diagnoses|everyday|speed|memory|mentions
"""

import argparse
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from datasets_scripts.corpus import read_corpus
from datasets_scripts.term_lists.pairs import Example, read_examples
from softlexicon.terms.coding.measuring import CodingScores, hold_out, measure
from softlexicon.terms.coding.suggester import TEXT_BEFORE, CodeSuggester

EVERYDAY = Path(__file__).parents[1] / "tests" / "inputs" / "everyday_diagnoses.txt"
PROCEDURES = "procedure-coding/codes.tsv", "procedure-coding/train.tsv"
DIAGNOSES = "diagnosis-coding/codes.tsv", "diagnosis-coding/CHIP-CDN_train.json"
NATIONAL = {"疾病和诊断": "terms/ZD_INFO.dat", "手术": "terms/SS_INFO.dat"}
MENTIONS = 150
READY = "import sys; from softlexicon import CodeSuggester as S; S(sys.argv[1]).code('胃癌')"


def data(name: str) -> Path:
    return Path(os.environ["SOFTLEXICON_DATA"]) / name


def taught(table: str, examples: Sequence[Example]) -> CodeSuggester:
    return CodeSuggester(data(table), [(name, answers) for _, name, answers in examples])


def print_row(title: str, scores: CodingScores) -> None:
    shares = scores.accuracy, scores.f1, scores.confident_share, scores.confident_precision
    print(f"| {title} | {scores.names:,} |", *(f"{100 * share:.1f} |" for share in shares), flush=True)


def report_held_out(table: str, history: str) -> None:
    """Score a fifth of the training file, after learning from none, some or all of the rest."""
    print("| Examples | Names | Accuracy | F1 | Share scored 0.95 or more | Right among those |")
    learning, known = hold_out(read_examples(data(history)))
    for count in (0, 50, 400, len(learning)):
        print_row(f"{count:,}", measure(taught(table, learning[:count]), known))


def report_procedures() -> None:
    table, history = PROCEDURES
    report_held_out(table, history)
    examples = read_examples(data(history))
    suggester = taught(table, examples)
    final = [
        pair for pair in read_examples(data("procedure-coding/pairs.csv")) if not suggester.knows(pair.name)
    ]
    print_row("0, on pairs.csv", measure(taught(table, []), final))
    print_row(f"{len(examples):,}, on pairs.csv", measure(suggester, final))


def judge_everyday_diagnoses(suggester: CodeSuggester) -> Counter[str]:
    lines = [line.split(" = ") for line in EVERYDAY.read_text("utf-8").splitlines() if line[0] != "#"]
    verdicts: Counter[str] = Counter()
    for name, expected in lines:
        assigned = {code["code"][:3] for code in suggester.code(name)["codes"]}
        choices = [set(choice.split("|")) for choice in expected.split()]
        if assigned.difference(*choices):
            verdicts["wrong"] += 1
        else:
            verdicts["right" if all(choice & {"-", *assigned} for choice in choices) else "missed"] += 1
    return verdicts


def report_everyday() -> None:
    print(dict(judge_everyday_diagnoses(CodeSuggester(data(NATIONAL["疾病和诊断"])))))


def report_speed() -> None:
    """A name among the examples is ranked like any other before it is followed, so it takes as long."""
    table, history = map(data, DIAGNOSES)
    start = time.perf_counter()
    learned = CodeSuggester(table, history)
    print(f"Learning from 6,000 examples: {time.perf_counter() - start:.0f} s")
    names = [example.name for example in read_examples(history)[:2000]]
    with tempfile.TemporaryDirectory() as folder:
        learned.save(saved := Path(folder) / "ranker.safetensors")
        for title, source in (("Saved ranker", saved), ("No examples", table)):
            start = time.perf_counter()
            subprocess.run([sys.executable, "-c", READY, source], check=True)
            ready = time.perf_counter() - start
            suggester, start = CodeSuggester(source), time.perf_counter()
            list(suggester.code_all(names))
            rate = len(names) / (time.perf_counter() - start)
            print(f"{title}: ready in {ready:.1f} s, {rate:,.0f} names a second")


def report_memory() -> None:
    """Make 60,000 different examples, by giving each name ten durations."""
    table, history = DIAGNOSES
    examples = [
        example._replace(name=f"{example.name}{days}天")
        for example in read_examples(data(history))
        for days in range(10, 20)
    ]
    taught(table, examples)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{len(examples):,} examples: {peak:.1f} GB at most, {time.process_time():.0f} s of CPU")


def print_mentions(tagged: Path) -> None:
    """Print a sample of the different mentions in `predict`'s output with their codes, to be judged."""
    records = read_corpus(tagged).records
    for label, table in NATIONAL.items():
        before: dict[str, str] = {}
        for record in records:
            for entity in (entity for entity in record["entities"] if entity["label"] == label):
                text, start = record["text"], entity["start"]
                before.setdefault(text[start : entity["end"]], text[max(0, start - TEXT_BEFORE) : start])
        suggester = CodeSuggester(data(table))
        for number, word in enumerate(random.Random(0).sample(list(before), MENTIONS), 1):
            codes = suggester.code(word, before=before[word])["codes"]
            print(
                number,
                before[word][-10:],
                word,
                *(f"{code['code']} {code['name']}" for code in codes),
                sep="\t",
            )


def main() -> None:
    reports = {
        "procedures": report_procedures,
        "diagnoses": lambda: report_held_out(*DIAGNOSES),
        "everyday": report_everyday,
        "speed": report_speed,
        "memory": report_memory,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", choices=[*reports, "mentions"])
    parser.add_argument("tagged", nargs="?", type=Path, help="for mentions: notes that `predict` has tagged")
    arguments = parser.parse_args()
    if arguments.report == "mentions":
        print_mentions(arguments.tagged)
    else:
        reports[arguments.report]()


if __name__ == "__main__":
    main()
