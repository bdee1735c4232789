"""Whatever a file holds, a reader gives rows or an InputError."""

import zipfile
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from datasets_scripts.errors import InputError
from datasets_scripts.term_lists.pairs import read_aliases, read_examples
from datasets_scripts.term_lists.words import read_code_table, read_terms
from datasets_scripts.texts import read_texts
from tests.support.common import INPUTS
from tests.support.mutating import mutations
from tests.support.saving import saved

FILES = sorted(
    path for kind in ("terms", "codes", "texts") for path in (INPUTS / "from-the-field" / kind).iterdir()
)
SAMPLES = [path.read_bytes() for path in FILES if path.suffix != ".xlsx"]
SAMPLES += ['{"肝": ["a", 1], "data": [{"name": "胃", "code": 1}]}'.encode(), b"a=b\nc d\n"]
CHOICES = st.sampled_from(
    ["", "", "", "::word=2", "::code=1", "::word=line", "::word=", "::text=id", "::code="]
)


def read_every_way(source):
    with suppress(InputError):
        assert all(term.word and term.frequency >= 0 for term in read_terms(source))
    with suppress(InputError):
        assert all(term.word and term.code for term in read_code_table(source))
    for read_pairs in read_examples, read_aliases:
        with suppress(InputError):
            assert all(map(all, read_pairs(source)))
    for on_error in None, str:
        with suppress(InputError):
            assert all(isinstance(record["text"], str) for record in read_texts(source, on_error=on_error))


@given(mutations(SAMPLES), st.sampled_from(["txt", "txt", "csv", "tsv", "json"]), CHOICES)
def test_mutated_text(tmp_path_factory, content, ending, choice):
    read_every_way(f"{saved(tmp_path_factory.getbasetemp(), f'mutated.{ending}', content)}{choice}")


@given(st.sampled_from([path for path in FILES if path.suffix == ".xlsx"]), st.data())
def test_mutated_workbooks(tmp_path_factory, source, data):
    path = tmp_path_factory.getbasetemp() / "mutated.xlsx"
    with zipfile.ZipFile(source) as original, zipfile.ZipFile(path, "w") as copy:
        parts = [
            name
            for name in original.namelist()
            if "sheet1" in name or "workbook.xml" in name or "Strings" in name
        ]
        changed = data.draw(st.sampled_from(parts))
        for name in original.namelist():
            content = original.read(name)
            copy.writestr(name, data.draw(mutations([content])) if name == changed else content)
    read_every_way(path)
