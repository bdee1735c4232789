import hashlib
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from datasets_scripts.corpora import named
from datasets_scripts.corpora.named import File, Publication, load_named
from datasets_scripts.corpora.selection import load_splits
from datasets_scripts.corpora.swap import SWAP, count_swapped
from datasets_scripts.corpus import read_corpus
from datasets_scripts.errors import InputError
from datasets_scripts.starter import starter_corpus
from tests.support.common import ROOT

CONTENT = "肝 B-解剖\n区 I-解剖\n".encode()
SIX = ROOT / "tests" / "inputs" / "labelled" / "expected.jsonl"


@pytest.fixture(autouse=True)
def published(tmp_path, monkeypatch):
    """Every download goes to a loopback server, which holds one file: the one returned."""
    (path := tmp_path / "site" / "owner" / "commit" / "train.txt").parent.mkdir(parents=True)
    path.write_bytes(CONTENT)
    files = [File("train", "train.txt", hashlib.sha256(CONTENT).hexdigest())]
    monkeypatch.setitem(named.PUBLICATIONS, "tiny", Publication("tiny", "Tiny", files, "owner/commit"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "*")
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    ) as server:
        monkeypatch.setattr(named, "HOST", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield path
        server.shutdown()


def sizes(parts):
    return {name: len(part.records) for name, part in parts.items()}


def test_a_corpus_is_downloaded_once(tmp_path, published):
    assert load_named("tiny")["train"].records[0]["text"] == "肝区"
    published.unlink()
    assert sizes(load_named("tiny")) == {"train": 1}
    assert [path.name for path in (tmp_path / "cache/softlexicon/tiny").iterdir()] == ["train.txt"]


def test_a_wrong_or_failed_download_leaves_nothing(tmp_path, published):
    published.write_text("<html>Log in to the proxy</html>")
    with pytest.raises(InputError, match="wrong checksum"):
        load_named("tiny", tmp_path / "data")
    published.unlink()
    with pytest.raises(InputError, match=r"cannot be downloaded .*404.* --data-dir"):
        load_named("tiny", tmp_path / "data")
    assert not list((tmp_path / "data").glob("*/*"))


def test_a_local_copy_may_differ_in_line_ends_only(tmp_path):
    (copy := tmp_path / "train.txt").write_bytes(CONTENT.replace(b"\n", b"\r\n"))
    assert sizes(load_named("tiny", tmp_path)) == {"train": 1}
    copy.write_text("a O\n")
    with pytest.raises(InputError, match="checksum differs"):
        load_named("tiny", tmp_path)
    assert copy.read_text() == "a O\n"


@pytest.mark.parametrize(
    ("name", "message"),
    [("ccks2019", "Yidu.*part1.*--data-dir"), ("cmeee", "Tianchi"), ("x", "one of starter")],
)
def test_a_corpus_that_cannot_be_fetched_says_where_it_is(name, message):
    with pytest.raises(InputError, match=message):
        load_named(name)


@pytest.mark.parametrize("swapped", [True, False])
def test_ccks2019_is_restored_only_where_it_is_swapped(tmp_path, swapped):
    text = "全麻下行腹腔镜下左肾切除术"
    stored = text.translate(SWAP) if swapped else text
    for file in named.PUBLICATIONS["ccks2019"].files:
        (tmp_path / file.name).write_text(3 * (json.dumps({"originalText": stored, "entities": []}) + "\n"))
    assert load_named("ccks2019", tmp_path)["test"].records[0]["text"] == text
    assert load_named("ccks2019-published", tmp_path)["test"].records[0]["text"] == stored


def test_the_starter_corpus_shows_no_swap():
    assert load_named("starter")["train"].records == starter_corpus()
    assert count_swapped(starter_corpus()) == 0


def test_a_hub_dataset_without_test_labels_is_scored_on_dev(monkeypatch, caplog):
    import datasets

    labelled = datasets.Dataset.from_list(read_corpus(SIX).records)
    splits = {"train": labelled, "validation": labelled.take(2), "test": labelled.remove_columns("entities")}
    monkeypatch.setattr(datasets, "load_dataset", lambda *_: splits)
    assert sizes(load_splits(dataset="me/ner")) == {"train": 6, "dev": 2}
    assert sizes(load_splits(dataset="me/ner", need="test")) == {"train": 6, "test": 2}
    assert "its dev part is scored" in caplog.text


def test_files_are_the_part_that_is_needed():
    assert sizes(load_splits([SIX], dev=[SIX])) == {"train": 6, "dev": 6}
    assert sizes(load_splits([SIX], need="test")) == {"test": 6}


def test_train_and_evaluate_deal_alike():
    training, scoring = (load_splits([SIX], split="1:1:1", seed=7, need=need) for need in ("train", "test"))
    assert len(training) == 3 and sum(sizes(training).values()) == 6
    assert training["test"].records == scoring["test"].records == scoring["test"].detailed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Give labelled files or --dataset"),
        ({"files": [SIX], "data_dir": "."}, "Add --dataset"),
        ({"files": [SIX], "dev": [SIX], "split": "8:1:1"}, "both give a dev part"),
        ({"dataset": "starter", "need": "test"}, "starter has no test part"),
    ],
)
def test_options_that_clash(options, message):
    with pytest.raises(InputError, match=message):
        load_splits(**options)


@pytest.mark.parametrize(
    ("name", "records", "labels", "notes"),
    [
        ("cmedqaner", [1673, 175, 215], 11, {}),
        ("cmeee", [15_000, 5000], 9, {"empty spans dropped": 2}),
        ("resume", [3821, 463, 477], 8, {"ill-formed tag sequences repaired": 4}),
        ("weibo", [1350, 270, 270], 8, {"ill-formed tag sequences repaired": 14}),
    ],
)
def test_real_corpora(real_data, name, records, labels, notes):
    parts = load_named(name, real_data)
    assert list(sizes(parts).values()) == records
    assert len({e["label"] for record in parts["train"].records for e in record["entities"]}) == labels
    found = sum((part.notes for part in parts.values()), type(parts["train"].notes)())
    del found["position digits removed from tokens"]
    assert found == notes
    assert count_swapped(parts["train"].records) == 0


def test_real_cmeee_dev_is_the_same_in_both_forms(real_data):
    piped, listed = (read_corpus(real_data / "cmeee" / name) for name in ("val_data.txt", "CMeEE_dev.json"))
    assert piped.records == listed.records


def test_real_ccks2019(real_data):
    restored, published = (load_named(name, real_data) for name in ("ccks2019", "ccks2019-published"))
    assert sizes(restored) == {"train": 1000, "test": 379}
    assert [sum(len(r["entities"]) for r in part.records) for part in restored.values()] == [17_653, 6002]
    for parts, word in (restored, "镜下"), (published, "镜上"):
        assert sum(r["text"].count(word) for part in parts.values() for r in part.records) == 240
    assert count_swapped(published["test"].records) > 100
    assert not count_swapped(restored["test"].records) and not published["train"].notes
