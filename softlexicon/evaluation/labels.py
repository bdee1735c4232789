"""Records with their labels renamed or thinned, so that two label sets can be compared."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from datasets_scripts.records import Record


def relabel(
    records: Iterable[Record], renames: Mapping[str, str] | None = None, only: Collection[str] = ()
) -> Iterator[Record]:
    """Yield copies with labels renamed, and then with only the labels in `only`, if it names any."""
    renames = renames or {}
    for record in records:
        copy = record.copy()
        copy["entities"] = []
        for entity in record["entities"]:
            label = renames.get(entity["label"], entity["label"])
            if label in only or not only:
                copy["entities"].append({**entity, "label": label})
        yield copy
