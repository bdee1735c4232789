"""The time of a training epoch, ours and the usual build's."""

import logging
import time
from pathlib import Path

import softlexicon
from modeling_softlexicon.tags import keep_longest, spans_to_tags
from softlexicon.training.examples import segments
from softlexicon.training.recipes import Recipe

from .timing import print_header, print_row, seconds
from .usual_build import UsualBuild


def our_epoch(records: list, output: Path, **settings: object) -> float:
    """From the end of one epoch to the end of the next, so that tokenizing and saving count."""
    ends, clock, logger = [], logging.Handler(), logging.getLogger("softlexicon")
    clock.emit = lambda record: ends.append(time.perf_counter()) if "Epoch" in record.getMessage() else None
    logger.setLevel(logging.INFO)
    logger.addHandler(clock)
    softlexicon.train(records, output, records[:1], epochs=2, pretrain_vectors=False, **settings)
    logger.removeHandler(clock)
    return ends[1] - ends[0]


def compare_epochs(ours: dict[str, float], ner: softlexicon.SoftLexiconPipeline, records: list) -> UsualBuild:
    """Print our times beside that of a usual build like `ner`, and give it as its epoch leaves it."""
    config = ner.model.config
    usual = UsualBuild(ner.tokenizer.vocabulary, config).to(ner.device)
    examples = []
    for text, spans, *_ in segments(records, Recipe.segment_length):
        states = spans_to_tags(keep_longest(spans), len(text), "BMES")
        examples.append((usual.features(text), [usual.tags.index(state) for state in states]))
    usual.train_epoch(examples[:64])  # to warm up
    baseline = seconds(lambda: usual.train_epoch(examples), 1)
    print_header("A training epoch", "Seconds", "Times the usual build")
    for title, elapsed in ({"The usual build": baseline} | ours).items():
        print_row(title, f"{elapsed:.1f}", f"{baseline / elapsed:.1f}")
    return usual
