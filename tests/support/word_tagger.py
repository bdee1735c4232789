"""A tagger that looks words up, for tests of what surrounds a model. As a script, the command line."""

import os
import re
import signal
from pathlib import Path

from softlexicon.annotation import annotator

WORDS = {
    "胃癌": ("疾病和诊断", 0.99),
    "高血压": ("疾病和诊断", 0.6),
    "胃": ("解剖部位", 0.95),
    "胆囊切除术": ("手术", 0.98),
    "胆囊摘除术": ("手术", 0.7),
    "CEA": ("实验室检验", 0.97),
}
FATAL = "断电"  # the script is killed on reaching it


class WordTagger:
    labels = tuple(dict.fromkeys(label for label, _ in WORDS.values()))
    lexicon = ()

    def __init__(self):
        self.seen = []

    def __call__(self, texts):
        for text in texts:
            self.seen.append(text)
            if text == FATAL and __name__ == "__main__":
                os.kill(os.getpid(), signal.SIGKILL)
            found = [
                {"entity_group": label, "word": word, "start": at.start(), "end": at.end(), "score": score}
                for word, (label, score) in WORDS.items()
                for at in re.finditer(word, text)
            ]
            yield sorted(found, key=lambda entity: (entity["start"], -entity["end"]))


def install(set_attribute):
    """Make every model's name stand for one tagger, with lots of about four short texts."""
    from modeling_softlexicon import tagger as real

    tagger = WordTagger()
    set_attribute(annotator, "locate", Path)
    set_attribute(annotator, "open_tagger", lambda *_: tagger)
    set_attribute(real, "CHUNK_CHARACTERS", 100)
    return tagger


if __name__ == "__main__":
    from softlexicon.cli import main

    install(setattr)
    main()
