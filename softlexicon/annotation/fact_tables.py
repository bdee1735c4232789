"""The table of facts of each stay, sorted on disk, since a stay's notes may lie anywhere in the input."""

import json
import logging
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from datasets_scripts.files.cells import as_text
from datasets_scripts.files.outputs import FullDiskError, open_output
from datasets_scripts.files.table_writing import Sheet, write_rows, write_workbook
from datasets_scripts.formats.writing import to_json
from datasets_scripts.records import Record
from datasets_scripts.texts import renamed_apart
from softlexicon.annotation.facts import Fact, Mention, facts_of, mentions_of
from softlexicon.annotation.job import second_file
from softlexicon.context.attributes import Context, is_fact

COLUMNS = list(Fact.__annotations__)
IS_FACT = "is_fact"  # tells the two tables apart in JSON Lines
_NOTHING_FOUND = [0 if name == "mentions" else None for name in COLUMNS]

Stay = tuple[str, ...]

logger = logging.getLogger(__name__)


def write_facts(
    records: Iterable[Record], path: Path | None, group_by: Sequence[str], form: str, context: Context
) -> None:
    """Write what each stay's patient has or had done, and apart from that, all other mentions."""
    header = [*renamed_apart(dict.fromkeys(group_by), [*COLUMNS, IS_FACT]), *COLUMNS]
    try:
        with closing(sqlite3.connect("")) as database:  # a file with no name, gone when it is closed
            store = _Store(database, list(dict.fromkeys(group_by)), context)
            for record in records:
                store.add(record)
            facts, others = Sheet("facts", header, store.facts()), Sheet("other", header, store.others())
            _write(facts, others, path, form)
    except sqlite3.OperationalError as error:
        raise FullDiskError(f"Sorting the facts failed ({error}). Make room in TMPDIR.") from error


class _Store:
    def __init__(self, database: sqlite3.Connection, group_by: Sequence[str], context: Context) -> None:
        self.database, self.group_by, self.context = database, group_by, context
        self.numbers: dict[Stay, int] = {}  # in order of first appearance
        self.mentioned: set[Stay] = set()
        database.execute("CREATE TABLE notes (is_fact, stay, mentions)")
        database.execute("CREATE INDEX by_stay ON notes (is_fact, stay)")

    def add(self, record: Record) -> None:
        fields: Mapping[str, object] = record
        stay = tuple(as_text(fields[name]).strip() for name in self.group_by)
        if not all(stay):  # an empty text, or what stands for a bad row
            return
        number = self.numbers.setdefault(stay, len(self.numbers))
        tables: dict[bool, list[Mention]] = {}
        for entity in record["entities"]:
            counts = is_fact(entity) and self.context.kind_of(entity["label"]) != "body"
            tables.setdefault(counts, []).extend(mentions_of(record, entity))
            self.mentioned.add(stay)
        rows = [(counts, number, to_json(mentions)) for counts, mentions in tables.items()]
        self.database.executemany("INSERT INTO notes VALUES (?, ?, ?)", rows)

    def facts(self) -> Iterator[Sequence[object]]:
        return self._rows(are_facts=True)

    def others(self) -> Iterator[Sequence[object]]:
        yield from self._rows(are_facts=False)
        yield from ([*stay, *_NOTHING_FOUND] for stay in self.numbers if stay not in self.mentioned)

    def _rows(self, are_facts: bool) -> Iterator[Sequence[object]]:
        stays = list(self.numbers)
        query = "SELECT stay, mentions FROM notes WHERE is_fact = ? ORDER BY stay, rowid"
        for number, notes in groupby(self.database.execute(query, [are_facts]), itemgetter(0)):
            mentions = (Mention(*mention) for _, stored in notes for mention in json.loads(stored))
            for fact in facts_of(mentions, self.context.kind_of):
                yield [*stays[number], *fact.values()]


def _write(facts: Sheet, others: Sheet, path: Path | None, form: str) -> None:
    if form == "jsonl":
        with open_output(path) as stream:
            for sheet in facts, others:
                for row in sheet.rows:
                    cells = dict(zip(sheet.header, row, strict=True))
                    stream.write(f"{to_json(cells | {IS_FACT: sheet is facts})}\n")
    elif form == "xlsx":
        with open_output(path, binary=True) as stream:
            write_workbook(stream, [facts, others])
    else:
        assert path is not None
        for sheet, file in (others, second_file(path)), (facts, path):
            with open_output(file, binary=True) as stream:
                write_rows(stream, form, sheet.header, sheet.rows)
        logger.info("Mentions that are no facts of the patient go to %s.", second_file(path).name)
