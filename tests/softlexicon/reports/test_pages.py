import html
import json
import os
import re
import shutil
import subprocess

import pytest

from datasets_scripts.errors import InputError
from softlexicon.evaluation.scoring import score
from softlexicon.reports import pages
from softlexicon.reports.pages import copy_to_page, write_evaluation_page, write_predictions_page
from tests.support.common import ROOT

TEXT = "患者因急性胆囊炎入院，全麻下行腹腔镜下胆囊切除术。"
MARKUP = '</script><script>window.ran = 1</script><img src="x">'
# What a reader does and sees, for the scripts that the tests run in the page.
READER = """
const all = selector => [...document.querySelectorAll(selector)];
const texts = selector => all(selector).map(node => node.textContent.trim());
const count = () => all("article").length;
const click = (name, text) => all(`[name=${name}] + span`).find(n => n.textContent.startsWith(text)).click();
const search = text => { query.value = text; query.dispatchEvent(new Event("input", {bubbles: true})); };
"""


def record(*entities, text=TEXT):
    keys = ("start", "end", "label", "score")
    return {"text": text, "entities": [dict(zip(keys, entity, strict=False)) for entity in entities]}


@pytest.fixture
def page(tmp_path):
    return tmp_path / "page.html"


@pytest.fixture
def browse(page, tmp_path):
    """Open the page in headless Chromium, run a function's body in it and return the result."""
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")

    def run(script):
        probe = f"""<script>{READER}
            document.title = JSON.stringify((() => {{ {script} }})());</script>"""
        page.write_bytes(page.read_bytes() + probe.encode())
        flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
        flags += "--disable-component-update --disable-sync --dump-dom"
        flags += " --no-sandbox" if hasattr(os, "geteuid") and os.geteuid() == 0 else ""
        command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()]
        dom = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
        return json.loads(html.unescape(re.search("<title>(.*?)</title>", dom)[1]))

    return run


def test_the_evaluation_page_in_a_browser(page, browse):
    gold = [record((3, 8, "疾病"), (5, 7, "解剖"), (11, 13, "手术"), (15, 24, "手术")), record(text=MARKUP)]
    predicted = [
        record((3, 8, "疾病", 0.9), (11, 13, "疾病", 0.8), (19, 24, "手术", 0.7)),
        record((0, 9, MARKUP), text=MARKUP),
    ]
    assert write_evaluation_page(gold, predicted, page, gold, MARKUP) == score(gold, predicted, gold)
    seen = browse("""
        const seen = {tiles: texts(".tiles strong"), kinds: texts(".place b"), heading: texts("h1 span")};
        seen.bars = Object.fromEntries(all("tr:has(.bar)").map(row => [row.cells[0].textContent,
            Math.round(10 * row.querySelector("i").offsetWidth / row.querySelector("div").offsetWidth)]));
        seen.injected = [window.ran ?? 0, document.images.length, document.scripts.length];
        click("kind", "Boundary"); seen.boundary = texts("article mark:not(.faint), article small");
        click("kind", "Missed"); seen.nested = texts("article mark:not(.faint), article small");
        click("kind", "All"); click("type", "手术"); seen.procedures = texts(".place b");
        click("length", "9-16"); seen.long = texts(".place b");
        click("length", "All"); click("type", "All"); search("ＳＣＲＩＰＴ"); seen.found = texts(".place b");
        seen.matching = matching.value;
        return seen;""")
    assert seen == {
        "tiles": ["25.0", "40.0", "33.3", "0.0", "50.0"],
        "kinds": ["Missed", "Type", "Boundary", "Spurious"],
        "heading": [MARKUP],
        "bars": {MARKUP: 0, "手术": 0, "疾病": 7, "解剖": 0, "2": 0, "5-8": 7, "9-16": 0},
        "injected": [0, 0, 2],
        "boundary": ["腹腔镜下胆囊切除术", "手术", "胆囊切除术", "手术 0.70"],
        "nested": ["胆囊", "解剖"],
        "procedures": ["Type", "Boundary"],
        "long": ["Boundary"],
        "found": ["Spurious"],
        "matching": "1 of 4",
    }


def test_the_predictions_page_in_a_browser(page, browse):
    lines = (ROOT / "tests" / "inputs/hard_texts.jsonl").read_bytes().splitlines()
    hard = [json.loads(line)["text"] for line in lines] + [MARKUP, "\ud800\x00"]
    records = [record(*[(0, 1, "a b", 0.6)] * bool(text), text=text) for text in hard]
    records += [record((3, 8, "疾病", 0.95), (15, 24, "手术", 0.8))] * 2000
    write_predictions_page(records, page)
    seen = browse(f"""
        const seen = {{counts: [count()], injected: [window.ran ?? 0, document.images.length]}};
        seen.texts = all("article p").slice(0, {len(hard)}).map(text => [...text.childNodes]
            .filter(node => node.nodeName !== "SMALL").map(node => node.textContent).join(""));
        more.click(); seen.counts.push(count());
        click("below", "Any below 0.7"); seen.counts.push(count());
        click("type", "手术"); seen.counts.push(count());
        click("below", "All"); search("胆囊炎入院"); seen.matching = matching.value;
        seen.tags = texts("article:first-child small");
        return seen;""")
    escapes = {0: r"\x00", 4: r"\x04", 0x85: r"\x85", 0xD800: r"\ud800", 13: ""}
    assert seen == {
        "counts": [200, 400, len(hard) - 1, 0],
        "injected": [0, 0],
        "texts": [text.translate(escapes) for text in hard],
        "matching": f"2,000 of {len(records):,}",
        "tags": ["疾病 0.95", "手术 0.80"],
    }


@pytest.mark.parametrize("records", [[], [record()], [record((3, 8, "疾病"))]])
def test_pages_refer_to_no_other_file_even_with_nothing_to_list(records, page):
    write_predictions_page(records, page)
    first = page.read_text("utf-8")
    write_evaluation_page(records, records, page)
    for source in first, page.read_text("utf-8"):
        assert source.rstrip().endswith("</html>") and "default-src 'none'" in source
        assert not re.search(r"https?:|\bsrc=|href=|url\(|@import", source)


def test_a_stream_passes_through_lazily_and_the_page_appears_at_its_end(page):
    source = iter([record(), record((3, 8, "疾病"))])
    stream = copy_to_page(source, page)
    assert next(stream) == record() and not page.exists()
    assert source.__length_hint__() == 1
    assert list(stream) == [record((3, 8, "疾病"))]
    assert ">急性胆囊炎</mark>" in page.read_text("utf-8")


def test_a_failed_or_abandoned_stream_leaves_no_file(page):
    with pytest.raises(json.JSONDecodeError):
        write_predictions_page(map(json.loads, [json.dumps(record()), "{"]), page)
    stream = copy_to_page([record(), record()], page)
    next(stream)
    stream.close()
    assert not list(page.parent.iterdir())


def test_a_page_never_replaces_an_input(page):
    page.write_text("mine")
    with pytest.raises(InputError, match="also an input"):
        next(copy_to_page([record()], page, inputs=[page]))
    assert page.read_text() == "mine"


@pytest.mark.parametrize(("limit", "value"), [("MAX_ROWS", 2), ("MAX_CHARACTERS", 2 * len(TEXT))])
def test_a_predictions_page_says_what_it_left_out(limit, value, page, monkeypatch):
    monkeypatch.setattr(pages, limit, value)
    write_predictions_page([record((3, 8, "疾病"))] * 5, page)
    source = page.read_text("utf-8")
    assert source.count("<article") == 2 and "first 2 of 5" in source and "Entities <b>5</b>" in source


def test_errors_in_a_huge_record_are_listed_as_short_excerpts(page, monkeypatch):
    monkeypatch.setattr(pages, "MAX_ROWS", 3)
    text = "肝" * 1_000_000
    gold = record(*((start, start + 500_000, "A") for start in range(0, 500_000, 1000)), text=text)
    write_evaluation_page([gold], [record(text=text)], page)
    source = page.read_text("utf-8")
    assert source.count("肝") == 3 * 2 * pages.MAX_EXCERPT and "first 3 of 500" in source
