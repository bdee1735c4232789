import html
import json
import os
import re
import shutil
import subprocess

import pytest

from datasets_scripts.texts import Text
from softlexicon.evaluation.scoring import score
from softlexicon.reports import pages
from softlexicon.reports.pages import write_evaluation_page, write_predictions_page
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
        click("score", "Below 0.7"); seen.counts.push(count());
        click("type", "手术"); seen.counts.push(count());
        click("score", "All"); search("胆囊炎入院"); seen.matching = matching.value;
        seen.tags = texts("article:first-child small:not([hidden])");
        return seen;""")
    escapes = {0: r"\x00", 4: r"\x04", 0x85: r"\x85", 0xD800: r"\ud800", 13: ""}
    assert seen == {
        "counts": [200, 400, len(hard) - 1, 0],
        "injected": [0, 0],
        "texts": [text.translate(escapes) for text in hard],
        "matching": f"2,000 of {len(records):,} · Entities: 2,000",
        "tags": ["手术 0.80"],
    }


@pytest.mark.parametrize("records", [[], [record()], [record((3, 8, "疾病"))]])
def test_pages_refer_to_no_other_file_even_with_nothing_to_list(records, page):
    write_predictions_page(records, page)
    first = page.read_text("utf-8")
    write_evaluation_page(records, records, page)
    for source in first, page.read_text("utf-8"):
        assert source.rstrip().endswith("</html>") and "default-src 'none'" in source
        assert not re.search(r"https?:|\bsrc=|href=|url\(|@import", source)


def test_a_clerks_filters_apply_to_one_entity_and_its_colour(page, browse):
    denied = record((3, 8, "疾病", 0.4), (5, 7, "解剖", 0.95), (15, 24, "手术", 0.9))
    denied["entities"][0]["attributes"] = {"assertion": "absent", "cues": [{"word": MARKUP}]}
    denied["entities"][2] |= {"attributes": {"assertion": "present"}, "codes": [{"code": "51.23"}]}
    fields = {"姓名": "某", "身份证号": "110", "住院号": "Z007", "column": "现病史"}
    doubtful = record((15, 24, "手术", 0.3)) | {"column": "既往史"}
    write_predictions_page([Text(denied | fields, "a.xlsx, row 7"), doubtful], page)
    seen = browse("""
        const shown = () =>
            [matching.value, texts("mark:not(.plain)").join(""), texts("small:not([hidden])")];
        const seen = {origins: texts(".origin"), all: shown(), struck: texts("mark.absent")};
        click("type", "解剖"); seen.inner = shown();
        click("type", "手术"); click("score", "Below 0.5"); seen.doubtful = shown();
        click("type", "All"); click("score", "0.9 or more"); seen.sure = shown();
        click("score", "All"); click("assertion", "absent"); seen.absent = shown();
        click("assertion", "All"); click("column", "既往史"); seen.column = matching.value;
        click("column", "All"); search("ｚ007"); seen.stay = [count(), texts(".hit")];
        search("因急性胆"); seen.across = texts("article:first-child .hit");
        return seen;""")
    procedure = "腹腔镜下胆囊切除术"
    assert seen == {
        "origins": ["住院号 Z007 现病史 a.xlsx, row 7", "既往史 Record 2"],
        "all": [
            "2 of 2 · Entities: 4",
            f"急性胆囊炎{procedure * 2}",
            ["疾病 0.40 absent", "手术 0.90 51.23", "手术 0.30"],
        ],
        "struck": ["急性", "胆囊", "炎"],
        "inner": ["1 of 2 · Entities: 1", "胆囊", ["解剖 0.95"]],
        "doubtful": ["1 of 2 · Entities: 1", procedure, ["手术 0.30"]],
        "sure": ["1 of 2 · Entities: 2", f"胆囊{procedure}", ["解剖 0.95", "手术 0.90 51.23"]],
        "absent": ["1 of 2 · Entities: 1", "急性胆囊炎", ["疾病 0.40 absent"]],
        "column": "1 of 2 · Entities: 1",
        "stay": [1, ["Z007"]],
        "across": ["因", "急性", "胆"],
    }


def test_a_printout_holds_every_matching_row_with_its_colours_and_filters(page, browse):
    write_evaluation_page([record((3, 8, "疾病"), (15, 24, "手术"))] * 250, [record()] * 250, page)
    seen = browse("""
        click("type", "手术"); search("切除");
        const seen = {counts: [count()], hits: texts("article:first-child .hit")};
        dispatchEvent(new Event("beforeprint")); seen.counts.push(count());
        const rules = [...document.styleSheets[0].cssRules];
        rules.find(rule => rule.media?.[0] === "print").media.mediaText = "all";
        seen.filters = all(".choices span").filter(node => node.offsetWidth).map(node => node.textContent);
        seen.bars = getComputedStyle(document.querySelector(".shares i")).printColorAdjust;
        dispatchEvent(new Event("afterprint")); seen.counts.push(count());
        return seen;""")
    assert seen == {
        "counts": [200, 250, 200],
        "hits": ["切除", "切除"],
        "filters": ["All", "手术", "All"],
        "bars": "exact",
    }


def test_a_failed_stream_leaves_no_file(page):
    with pytest.raises(json.JSONDecodeError):
        write_predictions_page(map(json.loads, [json.dumps(record()), "{"]), page)
    assert not list(page.parent.iterdir())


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
