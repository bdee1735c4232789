"""Records through a model. This is the one place where the pipeline's entities become ours."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import tee
from typing import cast

from datasets_scripts.records import Entity, Record
from softlexicon.checkpoints.opening import EntityFinder


def tag_records(
    pipeline: EntityFinder, records: Iterable[Mapping[str, object]], **options: object
) -> Iterator[Record]:
    """Yield each record with predicted `entities` in place of any it had. Its other fields pass through."""
    records, read_ahead = tee(records)
    texts = (cast(str, record["text"]) for record in read_ahead)
    for record, found in zip(records, pipeline(texts, **options), strict=True):
        entities: list[Entity] = [
            {
                "start": entity["start"],
                "end": entity["end"],
                "label": entity["entity_group"],
                "word": entity["word"],
                "score": round(entity["score"], 4),
            }
            for entity in found
            if entity["entity_group"] != "O"
        ]
        yield cast(Record, {**record, "entities": entities})
