import html
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling_softlexicon.rendering import as_read

PROSE = "患者因腹痛入院，完善检查后在全麻下行腹腔镜下胆囊切除术，术后恢复良好。" * 4


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("行&ldquo;胆囊切除术&rdquo;，白细胞&lt;3&amp;gt;2&gt1&#x80C3;", "行“胆囊切除术”，白细胞<3>2>1胃"),
        ('<p class="a">高<b>血</b>压<BR/>\n糖尿病</p>', "\n高血压\n糖尿病\n"),
        ("P<0.05, a<b, c>d, R&D; A&amp;B", "P<0.05, a<b, c>d, R&D; A&B"),
        ("胃\u200b癌", "胃癌"),
        ("\r\n".join(textwrap.wrap(PROSE, 40)), PROSE),
        ("<br>".join(textwrap.wrap(PROSE, 25)), PROSE),
        (f"{PROSE[:24]}{PROSE[8:24]}\n切除术。", f"{PROSE[:24]}{PROSE[8:24]}切除术。"),
    ],
)
def test_markup_and_wraps_are_read_away(text, read):
    assert as_read(text).text == read


@pytest.mark.parametrize(
    "text",
    [
        "手术名称：\n胆囊切除术\n阑尾切除术\n",
        "腹腔镜下全子宫切除术+双侧附件切除术\n" * 4,
        f"{PROSE[:35]}手术名称：胆囊切除术\n阑尾切除术\n脾切除术",
    ],
)
def test_the_lines_of_a_list_stay_apart(text):
    assert as_read(text).text == text


@given(st.lists(st.sampled_from(["胃", "&gt;", "<b>", "&", "\n", PROSE[:30] + "\n"]), max_size=12))
def test_each_character_knows_its_place(pieces):
    text = "".join(pieces)
    rendering = as_read(text)
    for place, character in enumerate(rendering.text):
        start, end = rendering.to_original(place, place + 1)
        assert html.unescape(text[start:end]) == character
        assert rendering.from_original(start, end) == (place, place + 1)
