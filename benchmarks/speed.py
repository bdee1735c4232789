"""Time every interface beside the alternatives, in one run on an idle machine.

python -m benchmarks.speed MODEL FAST_MODEL [BERT_MODEL]

All are trained on CCKS2019, with the presets `default`, `fast` and `bert`.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import transformers

import softlexicon
from softlexicon.cli import keep_freed_memory
from softlexicon.evaluation.scoring import spans_of
from softlexicon.training.recipes import make_recipe

from . import corpora
from .alternatives import spacy_ner, stock_bert
from .epochs import compare_epochs, our_epoch
from .tagging import SENTENCE, print_tagging, size, texts_to_tag, time_in_turn
from .timing import print_header, print_row, run_command, seconds

SLOW_SAMPLE = 20  # slow systems read every twentieth test record
RECIPES = {
    "Default": {},
    "Default, in fp32": {"bf16": False},
    "`fast`": {"preset": "fast"},
}
ALONE = """
import json, statistics, sys, timeit
sys.modules.update(dict.fromkeys(["numba", "softlexicon"]))
from transformers import pipeline
ner = pipeline("token-classification", model=sys.argv[1], trust_remote_code=True)
jobs = [(inputs, 50 if len(inputs) == 1 else 3) for inputs in json.load(sys.stdin)]
print([statistics.median(timeit.repeat(lambda: ner(inputs), number=1, repeat=n)) for inputs, n in jobs])
"""


def with_graph(model: Any, folder: Path) -> Any:
    softlexicon.export(shutil.copytree(model, folder))
    return softlexicon.load(folder, backend="onnx")


def time_alone(model: str, test: list[str]) -> list[float]:
    job = json.dumps([[SENTENCE], test])
    command = [sys.executable, "-c", ALONE, model]
    return json.loads(subprocess.run(command, input=job, capture_output=True, text=True, check=True).stdout)


def time_sample(system: Callable, test: list[str]) -> list[float]:
    sample = test[::SLOW_SAMPLE]
    system(test[:2])
    return [
        seconds(lambda: system([SENTENCE]), 5),
        seconds(lambda: system(sample), 1) * size(test) / size(sample),
    ]


def compare_rounding(pairs: dict[str, tuple], test: list) -> None:
    print_header("int8 against fp32", "F1, fp32", "F1, int8", "Entities the same")
    for title, pair in pairs.items():
        before, after = (list(softlexicon.tag_records(ner, test)) for ner in pair)
        rows = [(test, before), (test, after), (before, after)]
        print_row(title, *(f"{100 * softlexicon.score(*row)['f1']:.2f}" for row in rows))


def time_commands(model: Path, ner: Any, test: list, notes: list[str], work: Path) -> None:
    files = {"one": [SENTENCE], "test": [record["text"] for record in test], "notes": notes}
    files |= {"tenth": ["".join(notes)[: size(notes) // 10]], "joined": ["".join(notes)]}
    for name, texts in files.items():
        softlexicon.write_records(({"text": text} for text in texts), work / f"{name}.jsonl")
    softlexicon.write_records(test, work / "gold.jsonl")
    names = [
        each["text"][start:end] for each in test for start, end, label in spans_of(each) if label == "手术"
    ]
    (work / "names.txt").write_text("\n".join(names), "utf-8")
    commands = {
        "`--help`": ["--help"],
        "`predict`, one sentence": ["predict", model, work / "one.jsonl"],
        "`predict`, the test set": ["predict", model, work / "test.jsonl"],
        "`predict`, ten times the text": ["predict", model, work / "notes.jsonl"],
        "`predict`, a hundred times": ["predict", model, *[work / "notes.jsonl"] * 10],
        "`predict`, ten times in one record": ["predict", model, work / "joined.jsonl"],
        "`predict --backend onnx`, one sentence": ["predict", model, work / "one.jsonl", "--backend", "onnx"],
        "`predict --backend onnx`, a hundred times": [
            "predict",
            model,
            *[work / "notes.jsonl"] * 10,
            "--backend",
            "onnx",
        ],
        "`evaluate`, the test set": ["evaluate", model, work / "gold.jsonl"],
        "`convert --to conll`, the test set": ["convert", work / "gold.jsonl", "--to", "conll"],
        "`discover`, ten times the text": ["discover", model, work / "notes.jsonl"],
        f"`code`, {len(names)} names": [
            "code",
            work / "names.txt",
            "--code-table",
            corpora.data_folder() / "terms/SS_INFO.dat",
        ],
        "`lexicon build`, the test set": [
            "lexicon",
            "build",
            "--unlabeled",
            work / "test.jsonl",
            "-o",
            work / "built",
        ],
    }
    print_header("Command or call", "Seconds", "Peak MB")
    for title, arguments in commands.items():
        elapsed, memory = run_command(*arguments)
        print_row(title, f"{elapsed:.2f}", f"{memory:.0f}")
    calls = {
        "`load`, after imports": lambda: softlexicon.load(model),
        "Tokenizer, the test set as lists": lambda: ner.tokenizer(files["test"]),
        "Pipeline, the test set's length in one record": lambda: ner(files["tenth"]),
        "Pipeline, ten times that in one record": lambda: ner(files["joined"]),
    }
    for title, call in calls.items():
        print_row(title, f"{seconds(call):.2f}", "")


def main(model: str, fast_model: str, bert_model: str | None = None) -> None:
    warnings.filterwarnings("ignore", module="spacy")  # of gold spans that begin with a space
    keep_freed_memory()  # as `softlexicon train` does; the usual build gains by it too
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    train, _, test = corpora.parts("ccks2019")
    texts, notes = texts_to_tag(test)
    ner = softlexicon.load(model, "cpu")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        epochs = {title: our_epoch(train, work / title, **settings) for title, settings in RECIPES.items()}
        usual, onnx = compare_epochs(epochs, ner, train), with_graph(model, work / "onnx")
        quick = {"The usual build": usual.tag, "Default, torch": ner, "Default, ONNX int8": onnx}
        fast = softlexicon.load(fast_model, "cpu"), with_graph(fast_model, work / "fast")
        quick |= {"`fast`, torch": fast[0], "`fast`, ONNX int8": fast[1]}
        slow = {
            "spaCy": spacy_ner(train),
            "bert-base-chinese, stock pipeline": stock_bert(ner.model.config.tags, "cpu", 8),
        }
        segmenting = softlexicon.LexiconTokenizer(vocabulary=ner.tokenizer.vocabulary, segmented=True)
        attention = type(ner.model).from_tokenizer(
            segmenting, ner.model.config.tags, **make_recipe("mhsa-bilstm-crf", {}).config
        )
        slow["`mhsa-bilstm-crf`, untrained"] = type(ner)(model=attention, tokenizer=segmenting, device="cpu")
        pairs = {"Default": (ner, onnx), "`fast`": fast}
        if bert_model:
            bert = softlexicon.load(bert_model, "cpu"), with_graph(bert_model, work / "bert")
            slow |= {"`bert`, torch": bert[0], "`bert`, ONNX int8": bert[1]}
            pairs["`bert`"] = bert
        times = time_in_turn(quick, texts, notes) | {
            "Default, the checkpoint alone": time_alone(model, texts)
        }
        print_tagging(
            times | {title: time_sample(system, texts) for title, system in slow.items()}, texts, notes
        )
        compare_rounding(pairs, test)
        time_commands(work / "onnx", ner, test, notes, work)


if __name__ == "__main__":
    main(*sys.argv[1:])
