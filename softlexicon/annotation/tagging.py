"""Records through a model. This is the one place where the pipeline's entities become ours."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, tee
from typing import cast

from datasets_scripts.records import Entity, Record
from datasets_scripts.texts import Text
from modeling_softlexicon.tagger import chunks
from softlexicon.checkpoints.opening import EntityFinder

Lot = Sequence[Mapping[str, object]]  # records that are tagged together


def lots_of(records: Iterable[Mapping[str, object]]) -> Iterator[Lot]:
    """Group records as the pipeline groups their texts."""
    records, read_ahead = tee(records)
    return (list(islice(records, len(chunk))) for chunk in chunks(read_ahead) if chunk)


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
        tagged = Text(record, record.place) if isinstance(record, Text) else dict(record)
        tagged["entities"] = entities
        yield cast(Record, tagged)
