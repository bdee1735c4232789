import io
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.console import Console

from softlexicon.evaluation.scoring import score
from softlexicon.reports.highlighting import highlight, print_highlighted
from softlexicon.reports.marks import HUES, Mark, cut_into_runs, hues_for
from softlexicon.reports.terminal import format_scores

TEXT = "行腹腔镜下胆囊切除术。"
PROCEDURE = {"start": 1, "end": 10, "label": "手术"}
ORGAN = {"start": 5, "end": 7, "label": "解剖"}

marks = st.builds(
    lambda start, length: Mark(start, start + length, "A"), st.integers(0, 5), st.integers(1, 6)
)


@given(st.lists(marks, max_size=6), st.integers(0, 5), st.integers(5, 11))
def test_runs_spell_the_text_and_name_each_mark_once(marks, start, end):
    runs = list(cut_into_runs(TEXT, marks, start, end))
    assert "".join(run.text for run in runs) == TEXT[start:end]
    inside = {mark for mark in marks if max(mark.start, start) < min(mark.end, end)}
    assert sorted(mark for run in runs for mark in run.ending) == sorted(inside)
    for run in runs:
        for position in range(run.start, run.start + len(run.text)):
            over = {mark for mark in marks if mark.start <= position < mark.end}
            shown = {run.inner, run.outer} - {None}
            assert shown <= over and len(shown) == min(len(over), 2)


def test_labels_get_different_hues_while_there_are_enough():
    assert sorted(hues_for("abcdefghij").values()) == sorted(HUES)
    assert len(hues_for(map(str, range(35)))) == 35


def test_the_usual_types_keep_their_hues_from_text_to_text():
    together = hues_for(["疾病和诊断", "症状", "手术", "药物", "解剖部位", "影像检查", "实验室检验"])
    assert together == {label: hues_for([label])[label] for label in together}


def test_nested_entities_are_both_named():
    assert repr(highlight(TEXT, [PROCEDURE, ORGAN])) == "行腹腔镜下胆囊[解剖]切除术[手术]。"


def test_context_and_codes_show_at_a_glance():
    context = {"assertion": "planned", "subject": "patient", "time": "current", "date": "2024-03"}
    shown = highlight(TEXT, [PROCEDURE | {"attributes": context, "codes": [{"code": "51.23"}]}])
    assert repr(shown) == "行腹腔镜下胆囊切除术[手术 planned | 2024-03 | 51.23]。"
    assert '<b class="planned">planned</b>' in shown._repr_html_()


@pytest.mark.parametrize("odd", [None, "high", [3], {"cues": 1}])
def test_a_users_own_attributes_and_codes_are_passed_over(odd):
    assert repr(highlight(TEXT, [PROCEDURE | {"attributes": odd, "codes": odd}])).endswith("术[手术]。")


def test_a_pipelines_entities_show_in_a_notebook():
    entity = {"start": 1, "end": 10, "entity_group": "手术", "word": TEXT[1:10], "score": np.float32(0.987)}
    html = highlight(TEXT, [entity])._repr_html_()
    assert ">腹腔镜下胆囊切除术</mark>" in html and ">手术 0.99</small>。</div>" in html


@pytest.mark.parametrize("odd", [None, "high", [0.9]])
def test_a_score_that_is_no_number_is_not_shown(odd):
    assert repr(highlight(TEXT, [{**PROCEDURE, "score": odd}])) == "行腹腔镜下胆囊切除术[手术]。"


def test_markup_stays_text_in_a_notebook():
    html = highlight("<script>$x$", [{"start": 0, "end": 8, "label": '"><img>'}])._repr_html_()
    assert "&lt;script&gt;" in html and "mathjax_ignore" in html
    assert "<script" not in html and "<img" not in html


def test_a_terminal_colours_only_the_entity():
    console = Console(file=io.StringIO(), force_terminal=True, color_system="truecolor", no_color=False)
    console.print(highlight(TEXT, [{**PROCEDURE, "score": 0.5}]))
    before, style, rest = console.file.getvalue().partition("\x1b[4;30;48;2;")
    assert (before, bool(style)) == ("行", True)
    assert "m腹腔镜下胆囊切除术\x1b[0m" in rest and "[手术 0.50]" in rest


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("[bold]肝[/bold] :smile:", "[bold]肝[/bold] :smile:"),
        ("\x1b[2J\x07\x9b\r\u202e", r"\x1b[2J\x07\x9b\r\u202e"),
        ("一\r\n二", "一\n二"),
        ("𠮷\ud800", r"\U00020bb7\ud800"),
        ("肝" * 200, "肝" * 200),
    ],
)
def test_text_and_labels_stay_text_in_a_gbk_terminal(text, shown, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "gbk", newline=""))
    print_highlighted([{"text": text, "entities": [{"start": 0, "end": len(text), "label": text}]}])
    assert sys.stdout.buffer.getvalue().decode("gbk") == f"{shown}[{shown}]\n"


def test_the_table_lines_up_and_keeps_labels_as_text():
    odd = {**ORGAN, "label": "[bold]\x1b"}
    gold, predicted = (
        [{"text": TEXT, "entities": [PROCEDURE, odd]}],
        [{"text": TEXT, "entities": [PROCEDURE]}],
    )
    *lines, last = filter(None, format_scores(score(gold, predicted, seen=predicted)).splitlines())
    rows = {line.split()[0]: line.split()[-6:] for line in lines}
    assert rows["Overall"] == ["100.00", "50.00", "66.67", "2", "1", "1"]
    assert rows["手术"] == rows["Long"] == rows["Seen"] == ["100.00", "100.00", "100.00", "1", "1", "1"]
    assert rows[r"[bold]\x1b"] == rows["Unseen"] == ["0.00", "0.00", "0.00", "1", "0", "0"]
    assert len({cell_len(line) for line in lines}) == 1
    assert last == "Records: 1. Errors: 0 boundary, 0 type, 1 missed, 0 spurious."
