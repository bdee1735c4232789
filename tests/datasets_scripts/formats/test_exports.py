import csv
import json

import pytest

from datasets_scripts.corpus import read_corpus
from datasets_scripts.errors import InputError
from datasets_scripts.formats.label_studio import prediction
from datasets_scripts.formats.writing import FORMS, write_records
from datasets_scripts.starter import parse_inline
from datasets_scripts.texts import read_texts
from tests.support.common import ROOT

INPUTS = ROOT / "tests" / "inputs"
SIX = read_corpus(INPUTS / "labelled" / "expected.jsonl").records


def predicted(line, **details):
    record = parse_inline(line)
    return {**record, "entities": [{**entity, "score": 0.5, **details} for entity in record["entities"]]}


def table(folder, records):
    write_records(records, folder / "a.csv")
    with (folder / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_back(tmp_path, form):
    records = [*SIX, parse_inline("𠮷{解剖:肝}大，肝功能\t正常")]
    write_records(iter(records), tmp_path / f"a.{form}", form)
    assert read_corpus(tmp_path / f"a.{form}").records == records


@pytest.mark.parametrize("form", ["jsonl", "doccano", "label-studio"])
def test_json_is_valid_utf8_with_one_record_a_line_whatever_the_text(tmp_path, form):
    texts = [record["text"] for record in read_texts(INPUTS / "hard_texts.jsonl")] + ["\ud800肝\x9b"]
    write_records(({"text": text, "entities": []} for text in texts), tmp_path / "a.json", form)
    assert len((tmp_path / "a.json").read_text("utf-8").splitlines()) == len(texts) + 2 * (
        form == "label-studio"
    )
    assert [record["text"] for record in read_corpus(tmp_path / "a.json").records] == texts


def test_label_studio_gets_predictions_with_scores(capsysbinary):
    write_records([{"id": "007", **predicted("{解剖:肝}大")}], form="label-studio")
    [task] = json.loads(capsysbinary.readouterr().out)
    [result] = task["predictions"][0]["result"]
    assert task["data"] == {"id": "007", "text": "肝大"}
    assert result["value"] == {"start": 0, "end": 1, "text": "肝", "labels": ["解剖"]}
    assert (result["from_name"], result["to_name"], result["score"]) == ("label", "text", 0.5)


def test_doccano_gets_offsets_as_it_counts_them(capsysbinary):
    write_records([{"id": "007", **predicted("𠮷{解剖:肝}")}], form="doccano")
    expected = {"input_id": "007", "text": "𠮷肝", "label": [[2, 3, "解剖"]], "offset_units": "utf-16"}
    assert json.loads(capsysbinary.readouterr().out) == expected


def test_doccano_gets_the_same_fields_on_every_row(capsysbinary):
    write_records([{"ward": None, **predicted("𠮷")}, {"bed": 3, **predicted("肝")}], form="doccano")
    assert list(map(json.loads, capsysbinary.readouterr().out.splitlines())) == [
        {"ward": "", "bed": "", "text": "𠮷", "label": [], "offset_units": "utf-16"},
        {"ward": "", "bed": 3, "text": "肝", "label": [], "offset_units": "utf-16"},
    ]


def test_a_prediction_takes_any_names_of_tags():
    [result] = prediction(predicted("{解剖:肝}大"), "ner", "note")["result"]
    assert (result["from_name"], result["to_name"]) == ("ner", "note")


@pytest.mark.parametrize("form", sorted(set(FORMS) - {"conll"}))
def test_nested_entities_read_back(tmp_path, form):
    records = read_corpus([parse_inline("{症状:{解剖:右{解剖:下腹}}痛}")]).records
    write_records(records, tmp_path / f"a.{form}", form)
    assert read_corpus(tmp_path / f"a.{form}").records == records


def test_conll_leaves_out_a_text_that_is_not_wholly_reviewed(capsysbinary):
    write_records([parse_inline("肝大") | {"unreviewed": [[0, 1]]}, parse_inline("无")], form="conll")
    assert capsysbinary.readouterr().out.decode() == "无\tO\n\n"


def test_the_features_let_map_begin_with_a_batch_that_has_no_entity():
    import datasets

    from datasets_scripts.formats.features import PIPELINE_ENTITIES, RECORD_ENTITIES

    texts = datasets.Dataset.from_dict({"text": ["无", "肝"]})
    found = {"start": 0, "end": 1, "word": "肝", "score": 0.9}
    for feature, key in (PIPELINE_ENTITIES, "entity_group"), (RECORD_ENTITIES, "label"):
        entities = {"无": [], "肝": [{**found, key: "解剖"}]}
        tagged = texts.map(
            lambda row, entities=entities: {"entities": entities[row["text"]]},
            features=datasets.Features({**texts.features, "entities": feature}),
            writer_batch_size=1,
        )
        assert list(tagged["entities"]) == list(entities.values())


def test_conll_counts_what_it_cannot_hold(tmp_path, caplog):
    nested = parse_inline("{疾病:肝癌}\n")
    nested["entities"].append({"start": 0, "end": 1, "label": "解剖"})
    write_records([nested, parse_inline("")], tmp_path / "a.conll")
    assert (tmp_path / "a.conll").read_text("utf-8") == "肝\tB-疾病\n癌\tI-疾病\n \tO\n\n"
    assert [message[-3:] for message in caplog.messages] == [": 1"] * 3


def test_a_row_an_entity_with_its_sentence_and_the_other_columns(tmp_path):
    first = {"住院号": "000123", "label": "急诊", **predicted("腹痛。查{解剖:肝}大！\n行{手术:肝切除术}")}
    rows = table(tmp_path, [first, {"late": [1], **predicted("=1+1")}])
    assert (
        ",".join(rows[0])
        == "record,住院号,input_label,late,word,label,score,start,end,sentence,sentence_start,"
        "verdict,mention_number"
    )
    assert [",".join(row.values()) for row in rows] == [
        "1,\t000123,急诊,,肝,解剖,0.5,4,5,查肝大！,3,,1 of 2",
        "1,\t000123,急诊,,肝切除术,手术,0.5,9,13,行肝切除术,8,,2 of 2",
        "2,,,[1],,,,,,\t=1+1,,,0 of 0",
    ]


def test_sentences_of_an_endless_text_are_bounded(tmp_path):
    rows = table(tmp_path, [predicted("长" * 10**5 + "{解剖:肝}" + "长" * 10**5), predicted("长" * 10**5)])
    assert [len(row["sentence"]) for row in rows] == [401, 1001]


def test_elements_share_a_cell_and_each_part_has_a_row(tmp_path):
    elements = [{"text": "肝", "type": "Ana"}, {"text": "+", "type": None}]
    candidates = [
        {"code": "50.2200", "name": "肝切除", "score": 0.9},
        {"code": "50.3", "name": "叶", "score": 0.4},
    ]
    parts = [{"text": "肝切除", "candidates": candidates}, {"text": "引流", "candidates": []}]
    rows = table(tmp_path, [predicted("{手术:肝切除+引流}", elements=elements, parts=parts)])
    assert [list(row.values())[-7:-1] for row in rows] == [
        ["肝/Ana | +", "肝切除", "\t50.2200", "肝切除", "0.9", "50.3 叶 (0.40)"],
        ["肝/Ana | +", "引流", "", "", "", ""],
    ]


@pytest.mark.parametrize("form", FORMS)
def test_a_failed_run_leaves_the_old_file_and_an_input_is_refused_at_once(tmp_path, form):
    def failing():
        yield from SIX
        raise RuntimeError

    (path := tmp_path / f"a.{form}").write_text("old")
    with pytest.raises(RuntimeError):
        write_records(failing(), path, form)
    with pytest.raises(InputError, match="also an input"):
        write_records(failing(), path, form, inputs=[path])
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(("name", "form"), [("a.xls", None), ("a.xlsx", "csv"), ("a", "xlsx"), ("a", "xml")])
def test_a_form_that_does_not_fit_is_refused(tmp_path, name, form):
    with pytest.raises(InputError, match="xlsx"):
        write_records(SIX, tmp_path / name, form)
