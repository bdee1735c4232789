"""CCKS2019 was published with 上 and 下, 左 and 右, 双 and 两 exchanged."""

import re
from collections.abc import Iterable

from datasets_scripts.formats.collecting import Corpus
from datasets_scripts.records import Record

SWAP = str.maketrans("上下左右双两", "下上右左两双")

# Common in clinical text, and nonsense when swapped.
_TELLING = "镜下|麻下|麻醉下|引导下|下降|剑突下|肋下|左右|两次|两天"
_NORMAL, _SWAPPED = re.compile(_TELLING), re.compile(_TELLING.translate(SWAP))


def count_swapped(records: Iterable[Record]) -> int:
    """Count the texts that show the swap, or give 0 if they are few enough to be chance."""
    balances = [len(_SWAPPED.findall(r["text"])) - len(_NORMAL.findall(r["text"])) for r in records]
    swapped, normal = sum(balance > 0 for balance in balances), sum(balance < 0 for balance in balances)
    return swapped if swapped >= 3 and 10 * swapped > normal else 0


def unswapped(corpus: Corpus) -> Corpus:
    """Exchange the characters back in every text. Offsets stay as they are."""

    def restored(record: Record) -> Record:
        text = record["text"].translate(SWAP)
        entities = [entity.copy() for entity in record["entities"]]
        for entity in entities:
            if "word" in entity:
                entity["word"] = text[entity["start"] : entity["end"]]
        return {**record, "text": text, "entities": entities}

    records, detailed = (list(map(restored, own)) for own in (corpus.records, corpus.detailed))
    result = Corpus(records, corpus.notes.copy(), detailed, corpus.understood)
    changed = sum(old != new for old, new in zip(corpus.records, result.records, strict=True))
    result.note("texts with 上下, 左右 and 双两 swapped back", changed)
    return result
