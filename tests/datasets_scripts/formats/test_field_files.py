"""The shapes of tests/inputs/from-the-field/labelled, and others of their kinds."""

import json
import logging
import zipfile

import pytest

from datasets_scripts.corpus import Reading, read_corpus
from datasets_scripts.errors import InputError
from datasets_scripts.formats.registry import FORMATS
from datasets_scripts.starter import parse_inline
from tests.support.common import INPUTS

FIELD = INPUTS / "from-the-field" / "labelled"
TWO = parse_inline("急诊行{手术:阑尾切除术}，予{药物:头孢曲松}。")
ONE = parse_inline("急诊行{手术:阑尾切除术}，予头孢曲松。")
TEXT = ONE["text"]

THE_TWO = """
    conll_suffix_tags.txt conll_zero.conll conll_index_column.conll ccks2017 ccks2017/note-1.txt
    chars_in_text_key.jsonl mention_data.jsonl entity_list.jsonl five_item_labels.json spacy_pairs.json
    uie_rows.jsonl brat_one_stale_word ls_word_granularity.json doccano_two_span_keys.jsonl ls_hypertext.json
    words_without_offsets.jsonl diakg.json w2ner.json instruction.jsonl yedda word_slash_tag.txt
    bio_column.csv inline_tags.txt
"""


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.txt", **options):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / name).write_bytes(text.encode())
        return read_corpus(tmp_path / name, reading=Reading(**options))

    return read


def words(corpus):
    return [(r["text"][e["start"] : e["end"]], e["label"]) for r in corpus.records for e in r["entities"]]


@pytest.mark.parametrize("name", THE_TWO.split())
def test_a_field_file_gives_the_two_also_in_its_named_format(name):
    corpus = read_corpus(FIELD / name)
    named = Reading(format=corpus.understood[0].split()[0])
    assert corpus.records == read_corpus(FIELD / name, reading=named).records == [TWO]


@pytest.mark.parametrize(
    ("name", "expected", "note"),
    [
        ("conll_label_with_space.conll", [("阑尾切除术", "Surgical procedure"), ("头孢曲松", "药物")], ""),
        ("ls_empty_labels.json", [("阑尾切除术", "手术")], "no label"),
        ("brat_text_lost_its_cr", [("阑尾切除术", "手术")], "lost its CRs"),
        ("brat_one_stale_word", [("阑尾切除术", "手术"), ("头孢曲松", "药物")], "a.ann"),
        ("doccano_crlf.jsonl", [("阑尾切除术", "手术"), ("头孢曲松", "药物")] * 2, "CRLF"),
        ("conll_gold_and_predicted.txt", [("阑尾切除术", "手术")], "column 3.*--field entities=2"),
    ],
)
def test_what_was_repaired_or_chosen_is_noted(name, expected, note):
    corpus = read_corpus(FIELD / name)
    assert words(corpus) == expected
    assert all(part in "".join(corpus.notes) for part in note.split(".*"))


@pytest.mark.parametrize(
    ("name", "reading", "expected"),
    [
        ("conll_gold_and_predicted.txt", Reading(fields={"entities": "2"}), ["阑尾切除术", "头孢曲松"]),
        ("doccano_two_span_keys.jsonl", Reading(fields={"entities": "entities"}), ["阑尾"]),
        ("inclusive_triples.jsonl", Reading(offsets="inclusive"), ["急", "阑尾切除术", "头孢曲松"]),
        ("offsets_from_one.json", Reading(offsets="from-1"), ["阑尾切除术", "头孢曲松"]),
    ],
)
def test_an_option_settles_what_the_file_cannot(name, reading, expected):
    assert [word for word, _ in words(read_corpus(FIELD / name, reading=reading))] == expected


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ls_url.json", "address .* in place of its text"),
        ("ls_conll_export.conll", "whole sentences as tokens.*export JSON"),
        ("parallel/tags.txt", "tags with no text"),
        ("parallel", "paste sentences.txt tags.txt"),
        ("doccano_old_annotations.jsonl", "label is 7"),
    ],
)
def test_a_field_file_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        read_corpus(FIELD / name)


def test_parallel_files_read_once_they_are_pasted(read):
    texts, tags = ((FIELD / "parallel" / name).read_text("utf-8") for name in ("sentences.txt", "tags.txt"))
    pasted = "".join(map("{}\t{}\n".format, texts.splitlines(), tags.splitlines()))
    assert read(pasted).records == [TWO, parse_inline("无不适。")]


@pytest.mark.parametrize(
    "entities",
    [
        [{"begin": 3, "end": 8, "type": "手术"}],
        [{"startIndex": 3, "endIndex": 7, "category": "手术", "mention": "阑尾切除术"}],
        [{"char_start": 4, "char_end": 8, "tag": "手术", "text": "阑尾切除术"}],
        [{"start": 4, "end": 9, "label": "手术", "word": "阑尾切除术"}],
        [{"起始位置": "3", "结束位置": "8", "类别": "手术"}],
        [{"offset": [3, 8], "type": "手术", "text": "阑尾切除术"}],
        [{"span": {"start": 3, "end": 8}, "label": "手术"}],
        [{"pos": [3, 8], "name": "阑尾切除术", "type": "手术"}],
        [{"start": 3, "end": 8, "entity": "手术", "word": "阑尾切除术"}],
        [["手术", 3, 8]],
        [[3, 7, "阑尾切除术", "手术"]],
        [["阑尾切除术", "手术", [3, 8]]],
        [[3, 8, "手术", 0.9]],
    ],
    ids=ascii,
)
def test_an_entity_under_any_usual_spelling_in_a_field_of_any_name(read, entities):
    assert read({"content": TEXT, "gold": entities}).records == [ONE]


@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, "entities": {"手术": ["阑尾切除术"]}},
        {"text": TEXT, "entities": [["阑尾切除术", "手术"]]},
        {"text": TEXT, "label": {"手术": [[3, 8]]}},
        {"text": TEXT, "tokens": [{"text": "急", "start": 0, "end": 1}], "spans": ONE["entities"]},
        {"text": TEXT, "labels": ["外科"], "spans": ONE["entities"]},
        {"text": TEXT, "label": "O O O B-手术 I-手术 I-手术 I-手术 I-手术 O O O O O O O"},
        {"version": 1, "data": [ONE]},
        {"text": TEXT, "label": [[0, 1, "旧"]], "Comments": [], "entities": ONE["entities"]},
    ],
    ids=range(8),
)
def test_other_shapes_of_a_record(read, record):
    assert read(record).records == [ONE]


def test_fields_and_columns_are_named_by_option(read):
    record = {"病历": TEXT, "x": [{"a": 3, "b": 8, "c": "手术"}]}
    with pytest.raises(InputError, match=r"no text among its fields '病历', 'x'.*--field text=NAME"):
        read(record)
    with pytest.raises(InputError, match="--field entities=NAME"):
        read(record, fields={"text": "病历"})
    assert read(record, fields={"text": "病历", "start": "a", "end": "b", "label": "c"}).records == [ONE]
    table = f"甲,乙,丙\n阑尾切除术,手术,{TEXT}\n"
    assert read(table, "a.csv", fields={"word": "甲", "label": "乙", "text": "丙"}).records == [ONE]
    assert read(f"text,start,end,label\n{TEXT},3,7,手术\n", "a.csv", offsets="inclusive").records == [ONE]
    with pytest.raises(InputError, match=", ".join(FORMATS)):
        read(record, format="xml")
    with pytest.raises(InputError, match="--field label=kind names a field that"):
        read(ONE, fields={"label": "kind"})


def test_a_file_with_labels_is_never_told_to_add_an_empty_list(read):
    with pytest.raises(InputError) as refusal:
        read({"text": TEXT, "spo_list": [{"subject": "阑尾", "predicate": "手术"}]})
    assert "[]" not in str(refusal.value)


def test_many_words_that_differ_from_their_spans_are_refused(read):
    right, wrong = ({"text": TEXT, "entities": [[3, 8, "手术", word]]} for word in ("阑尾切除术", "切除"))
    assert list(read([right] * 300 + [wrong] * 6).notes.values()) == [6]
    with pytest.raises(InputError, match="and 19 more differ"):
        read([right] * 300 + [wrong] * 20)


def test_own_fields_and_attributes_pass_through(tmp_path):
    [negated] = read_corpus(FIELD / "negated.jsonl").detailed
    assert negated == json.loads((FIELD / "negated.jsonl").read_bytes())
    (tmp_path / "a.txt").write_text(TEXT, "utf-8")
    (tmp_path / "a.ann").write_text("A1\tNegated T1\nT1\t手术 3 8\t阑尾切除术\nA2\tTime T1 Past\n", "utf-8")
    [entity] = read_corpus(tmp_path).detailed[0]["entities"]
    assert entity["attributes"] == {"Negated": True, "Time": "Past"}


def test_json_min_with_any_control_tag_and_an_unannotated_task(read):
    region = {"start": 3, "end": 8, "text": "阑尾切除术", "labels": ["手术"]}
    corpus = read([{"note": "未标", "id": 1}, {"note": TEXT, "id": 2, "ner": [region], "annotation_id": 5}])
    assert (corpus.records, list(corpus.notes.values())) == ([ONE], [1])


def test_a_choice_made_for_a_region_is_its_attribute(read):
    place = {"start": 3, "end": 8}
    results = [
        {"id": "a", "type": "labels", "value": {**place, "labels": ["手术"]}},
        {"id": "a", "type": "choices", "from_name": "time", "value": {**place, "choices": ["past"]}},
    ]
    [record] = read([{"data": {"text": TEXT}, "annotations": [{"result": results}]}]).detailed
    assert record["entities"][0]["attributes"] == {"time": "past"}


def test_doccano_zip_with_a_file_for_each_annotator(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name, spans in ("admin.jsonl", []), ("li.jsonl", [[3, 8, "手术"]]):
            rows = [{"id": 1, "text": TEXT, "label": spans}, {"id": 2, "text": "无", "label": []}]
            archive.writestr(name, "\n".join(map(json.dumps, rows)))
    corpus = read_corpus(tmp_path / "a.zip")
    assert corpus.records == [ONE, parse_inline("无")]
    assert [(note[:20], count) for note, count in corpus.notes.items()] == [("texts with no labels", 1)]


def test_a_table_with_a_token_a_row_is_not_read_as_texts(read):
    with pytest.raises(InputError, match="one tag a row"):
        read("text,label\n肝,B-解剖\n区,I-解剖\n", "a.csv")


def test_a_row_with_no_tags_is_not_a_text_with_no_entities(read):
    corpus = read("text,tags\n 肝大 ,B-解剖 O\n胃痛,\n", "a.csv")
    assert (corpus.records, list(corpus.notes.values())) == ([parse_inline("{解剖:肝}大")], [1])


def test_label_studios_csv(read):
    region = '"[{""start"": 3, ""end"": 8, ""text"": ""阑尾切除术"", ""labels"": [""手术""]}]"'
    corpus = read(f"annotation_id,ner,text\n1,{region},{TEXT}\n2,,无\n,,未标\n", "a.csv")
    assert corpus.records == [ONE, parse_inline("无")]


def test_a_reading_is_logged_in_one_line_with_no_text(caplog):
    with caplog.at_level(logging.INFO, "datasets_scripts"):
        read_corpus([*sorted((INPUTS / "labelled" / "brat").iterdir()), FIELD / "mention_data.jsonl"])
    brat, json_lines = caplog.messages
    assert "and 5 more: read as brat; records: 6," in brat
    assert json_lines.endswith(
        "read as jsonl (text: text, entities: mention_data); "
        "records: 1, mentions: 2, labels: 2, texts with no mention: 0"
    )
