import bz2
import gzip
import pickle
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given

from datasets_scripts.errors import InputError
from softlexicon.lexicons.vector_files import Vectors, read_vectors
from softlexicon.lexicons.vectors import match_rows
from tests.support.common import INPUTS
from tests.support.mutating import mutations
from tests.support.saving import saved

FIELD = INPUTS / "from-the-field" / "vectors"
KEYS = ["阑尾", "切除术", "头孢曲松", "急诊"]
TEXT = (FIELD / "vec_inner_space.txt").read_bytes()
BINARY = b"2 2\n" + b"".join(key.encode() + b" " + np.float32([1, 2]).tobytes() + b"\n" for key in KEYS[:2])


@pytest.mark.parametrize(("ending", "pack"), [("", bytes), (".gz", gzip.compress), (".bz2", bz2.compress)])
@pytest.mark.parametrize(
    ("content", "last"),
    [
        (TEXT, ["Miles 手术"]),
        (TEXT.partition(b"\n")[2].replace(b"\n", b"\r\n"), ["Miles 手术"]),
        ((FIELD / "vec_space_word.txt").read_bytes(), []),
        (TEXT.replace("Miles 手术".encode(), "手术".encode()[:-1]), []),
    ],
    ids=["inner space", "no header", "blank key", "cut key"],
)
def test_odd_keys_are_kept_or_skipped(tmp_path, ending, pack, content, last):
    keys, values = read_vectors(saved(tmp_path, f"a.txt{ending}", pack(content)))
    assert keys == KEYS + last
    assert values[1].tolist() == pytest.approx([0.4, 0.8, -0.5, -0.1])


@pytest.mark.parametrize("form", ["text", "binary", "pickle"])
def test_what_gensim_writes(tmp_path, form):
    table, path = KeyedVectors(3), str(tmp_path / "a")
    table.add_vectors(KEYS, np.random.default_rng(0).normal(size=(4, 3)))
    table.save(path) if form == "pickle" else table.save_word2vec_format(path, binary=form == "binary")
    keys, values = read_vectors(path, allow_pickle=form == "pickle")
    assert keys == KEYS and np.allclose(values, table.vectors)


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("protocol", [0, 4])
@pytest.mark.parametrize(("name", "pack"), [("a.txt", bytes), ("a.gz", gzip.compress)])
def test_a_pickle_does_not_run_unless_allowed(tmp_path, protocol, name, pack):
    with pytest.raises(InputError, match="--allow-pickle" if protocol else "not a whole file"):
        read_vectors(saved(tmp_path, name, pack(pickle.dumps(Touch(tmp_path / "ran"), protocol))))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXT.replace(b"5 4", b"9 4"), "promises 9"),
        (TEXT.replace(b"0.40 ", b""), "line 3"),
        (TEXT.replace(b"0.40 ", b"0.40 0.10 "), "line 3"),
        (TEXT.replace(b"0.40", b"nan"), "not finite"),
        (TEXT.decode().encode("gb18030"), "not UTF-8"),
        (TEXT.replace(b"\n", b"\r"), "end in CR"),
        (BINARY[:-3], "not a whole file"),
    ],
)
def test_damaged_vectors_are_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_vectors(saved(tmp_path, "a.txt", content))


@given(mutations([TEXT, BINARY]))
def test_a_mutated_file_gives_vectors_or_a_message(tmp_path_factory, content):
    with suppress(InputError):
        keys, values = read_vectors(saved(tmp_path_factory.getbasetemp(), "mutated.vec", content))
        assert len(keys) == len(values) and np.isfinite(values).all()


def test_a_traditional_key_serves_where_no_simplified_one_does():
    rows, values = match_rows(["胆", "术"], Vectors(["膽", "術", "术"], np.arange(3)))
    assert (rows.tolist(), values.tolist()) == ([0, 1], [0, 2])
