import json
import subprocess
import sys

import pytest

from datasets_scripts.corpus import load_corpus, read_corpus
from datasets_scripts.errors import InputError
from datasets_scripts.files import lines as files
from datasets_scripts.starter import parse_inline
from tests.support.common import ROOT

INPUTS = ROOT / "tests" / "inputs"
LABELLED = INPUTS / "labelled"
EXPECTED = [json.loads(line) for line in (LABELLED / "expected.jsonl").read_text("utf-8").splitlines()]


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.txt", **options):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / name).write_bytes(text.encode())
        return read_corpus(tmp_path / name, **options)

    return read


def inline(*lines):
    return [parse_inline(line) for line in lines]


@pytest.mark.parametrize("path", sorted(LABELLED.iterdir()), ids=lambda path: path.name)
def test_every_form_reads_alike(path):
    assert read_corpus(path).records == EXPECTED


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("span_past_end.jsonl", ", line 2: the span 3-9 ends past a text of 5 characters. Correct"),
        ("cut_off.jsonl", ", line 3: the JSON stops short. Mend"),
        ("tag_missing.conll", ", line 3: the token '尾' has no tag. Add"),
        ("term_not_in_context.csv", ", line 3: the term '胆囊切除术' is not in its context. Spell"),
        ("tag_ids_without_names.jsonl", ", line 1: the tags are numbers and nothing names them. Write"),
        ("empty.jsonl", " holds no records. Give"),
        ("absent.jsonl", " does not exist. Check"),
    ],
)
def test_a_refusal_gives_file_line_cause_and_mend(name, message):
    with pytest.raises(InputError, match=name + message):
        read_corpus([LABELLED / "expected.jsonl", INPUTS / "bad" / name])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("行阑尾切除术。\n术后恢复可。\n", "no labels were found"),
        ("肝 B-解剖\n区 X-解剖\n痛 O\n", "line 2: 'X-解剖' is not a tag"),
        ({"text": "肝"}, "has no labels"),
        ({"text": 5, "entities": []}, "not a string"),
        ({"text": "肝区", "label": "解剖"}, "should be a list"),
        ({"text": "肝区", "label": [[0, 1.5, "解剖"]]}, "offset is 1.5"),
        ({"text": "肝区", "label": [[-1, 1, "解剖"]]}, "not a range"),
        ({"text": "肝区", "label": [[0, 1, 3]]}, "label is 3"),
        ({"text": "肝区", "entities": [{"start": 0, "end": 1, "label": "X", "word": "胃"}]}, "not '胃'"),
        ({"text": "肝区", "entities": [{"start_idx": 0, "end_idx": 1, "type": "X"}]}, "inclusive in some"),
        ({"tokens": ["肝"], "ner_tags": []}, "1 tokens have 0 tags"),
        ('{"text": ' + "[" * 100_000, "nests too deeply"),
        ('[\n{"text": "肝", "entities": []},\n{"text" "胃"}\n]', "line 3: the JSON is malformed"),
        ("肝区|||0 解剖|||\n", "is not a span"),
        ("term,context\n肝,肝区\n胃,\n", "line 3: the term '胃' has no context"),
        ("term,label,context\n肝,,肝区\n", "has no label"),
        ('term,context\n肝,"肝区\n胃,胃底\n', "line 2: a quoted cell is not closed"),
        ("term,context\n肝,肝区,不适\n", "line 2: the row has 3 cells"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_malformed_content_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_undecodable_bytes_are_placed_and_old_workbooks_named(tmp_path):
    path = tmp_path / "data.conll"
    path.write_bytes("肝 O\n".encode() * 20 + b"\xff O\n")
    with pytest.raises(InputError, match="line 21: not UTF-8"):
        read_corpus(path)
    with pytest.raises(InputError, match=r"Save it as an \.xlsx"):
        read_corpus(path.rename(path.with_suffix(".xls")))


def test_a_text_of_a_million_characters_reads_and_one_over_the_limit_does_not(read):
    assert len(read("term,context\n肝,肝" + "区" * 10**6).records[0]["text"]) == 10**6 + 1
    with pytest.raises(InputError, match="limit is 10,000,000"):
        read_corpus([{"text": "a" * (files.MAX_TEXT_LENGTH + 1), "entities": []}])


def test_overlaps_stay_and_what_is_dropped_is_counted(read):
    corpus = read(
        {"text": "肝区痛", "label": [[0, 3, "症状"], [0, 1, "解剖"], [0, 1, "解剖"], [2, 2, "解剖"]]}
    )
    assert [tuple(entity.values()) for entity in corpus.records[0]["entities"]] == [
        (0, 1, "解剖"),
        (0, 3, "症状"),
    ]
    assert corpus.notes == {"repeated spans dropped": 1, "empty spans dropped": 1}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("行 O\n阑尾 B-手术\n切除术 I-手术\n", "行{手术:阑尾切除术}"),
        ("肝0\tB-解剖\n区1\tI-解剖\n10\tO\n", "{解剖:肝区}1"),
        ("CA199 B-检验\n高 O\n", "{检验:CA199}高"),
        ("肝 -X- _ B-解剖\n  O\n\u3000 O\n", "{解剖:肝} \u3000"),
        ("{\tO\n \tO\n\t\tO\n肝\tS-body part\n", "{ \t{body part:肝}"),
        ("1 肝 B-X\n2   O\n3 大 O\n", "{X:肝} 大"),
        ("肝 O B-X\n  O O\n大 O O\n", "{X:肝} 大"),
        ("肝 B\n区 I\n", "{TERM:肝区}"),
    ],
)
def test_tag_files(read, content, expected):
    assert read(content).records == inline(expected)


def test_a_repaired_tag_is_counted(read):
    corpus = read("肝 I-解剖\n区 I-解剖\n")
    assert (corpus.records, corpus.notes) == (inline("{解剖:肝区}"), {"ill-formed tag sequences repaired": 1})


def test_every_uncovered_occurrence_of_a_term_is_a_mention(read):
    corpus = read("术语;上下文\n肝;肝癌，肝大，肝小\n肝癌;肝癌，肝大，肝小\n癌;肝癌，肝大，肝小\n", label="X")
    assert corpus.records == inline("{X:肝癌}，{X:肝}大，{X:肝}小")
    assert corpus.notes == {"terms dropped because a longer term covers them": 1}


def annotation(start, end, word, **fields):
    value = {"start": start, "end": end, "text": word, "labels": ["X"]}
    return {"result": [{"type": "labels", "to_name": "text", "value": value}], **fields}


def test_label_studio_gives_one_annotation_a_task(read):
    data = {"note": "肝胃", "id": 7}
    liver, stomach = (
        annotation(0, 1, "肝", updated_at="2024-02"),
        annotation(1, 2, "胃", updated_at="2024-01"),
    )
    corpus = read(
        [
            {"data": data, "annotations": [liver, stomach]},
            {"data": data, "annotations": [liver, {**stomach, "ground_truth": True}]},
            {"data": data, "annotations": [{**liver, "was_cancelled": True}]},
            {"data": data, "annotations": [], "predictions": [liver]},
            {"data": data, "annotations": [{"result": [{"type": "choices", "value": {}}]}]},
        ]
    )
    assert corpus.records == inline("{X:肝}胃", "肝{X:胃}", "肝胃")
    assert corpus.notes == {
        "other annotations of the same task dropped": 2,
        "skipped or unlabelled Label Studio tasks dropped": 2,
        "relations and other annotations ignored": 1,
    }


def test_label_studio_json_min(read):
    span = {"start": 0, "end": 1, "text": "肝", "labels": ["X"]}
    rows = [{"text": "肝大", "annotation_id": 1, "label": [span]}, {"text": "无", "annotation_id": 2}]
    assert read(rows).records == inline("{X:肝}大", "无")


@pytest.mark.parametrize(("before", "start"), [("𠮷", 2), ("𠮷", 1), ("a\r\nb\r\n", 4)])
def test_a_quoted_word_shows_how_offsets_were_counted(read, before, start):
    task = {"data": {"text": before + "肝区痛"}, "annotations": [annotation(start, start + 2, "肝区")]}
    assert read([task]).records == inline(before + "{X:肝区}痛")


def test_doccano_offsets_in_utf16_are_told_from_the_rest_of_the_file(read):
    shifted = {"text": "𠮷肝区痛", "label": [[2, 4, "X"]]}
    assert read([shifted, {"text": "肝区", "label": [[0, 2, "X"]]}]).records[:1] == inline("𠮷{X:肝区}痛")
    assert read([shifted, {"text": "𠮷胃", "label": [[2, 3, "X"]]}]).records[:1] == inline("𠮷{X:肝区}痛")
    assert list(read([shifted]).notes) == [
        "doccano spans after an emoji or rare character read as code points "
        "(if shifted, give --offsets utf-16)"
    ]


def test_brat_fragments_and_windows_line_ends(tmp_path):
    (tmp_path / "10.txt").write_bytes("胃\r\n底和左右肾".encode())
    (tmp_path / "10.ann").write_bytes(
        "T1\tX 0 1;3 4\t胃 底\r\nT2\tX 5 6;7 8\t左 肾\r\nR1\tIn A:T1 B:T2\r\n".encode()
    )
    for name, content in {"2.txt": "b", "2.ann": "", "3.txt": "c"}.items():
        (tmp_path / name).write_text(content)
    corpus = read_corpus(tmp_path)
    assert corpus.records == inline("b", "{X:胃\r\n底}和{X:左}右{X:肾}")
    assert list(corpus.notes.values()) == [1, 1, 1, 1]
    assert read_corpus([tmp_path / "10.ann", tmp_path / "10.txt"]).records == corpus.records[1:]


def test_predictions_read_as_records_and_keep_their_scores_aside(read):
    entity = {"start": 0, "end": 1, "label": "X", "word": "肝", "score": 0.5}
    corpus = read(prediction := {"id": "007", "text": "肝", "entities": [entity]})
    assert (corpus.records, corpus.detailed) == (inline("{X:肝}"), [prediction])


def test_datasets_in_memory_in_parquet_and_on_the_hub(tmp_path, monkeypatch):
    import datasets

    tags = datasets.List(datasets.ClassLabel(names=["O", "B-X", "I-X"]))
    features = datasets.Features({"tokens": datasets.List(datasets.Value("string")), "ner_tags": tags})
    dataset = datasets.Dataset.from_list([{"tokens": ["肝", "区", "痛"], "ner_tags": [1, 2, 0]}], features)
    dataset.to_parquet(tmp_path / "a.parquet")
    monkeypatch.setattr(datasets, "load_dataset", lambda *name: {("me/ner", "v1"): {"test": dataset}}[name])
    for source in dataset, dataset.with_format("numpy"), tmp_path / "a.parquet", "hf:me/ner:v1@test":
        assert read_corpus(source).records == inline("{X:肝区}痛")
    with pytest.raises(InputError, match="Pass one split"):
        read_corpus(datasets.DatasetDict(train=dataset))
    assert read_corpus(load_corpus(EXPECTED)).records == EXPECTED


def test_an_edited_file_is_read_afresh(tmp_path):
    for text in "ab":
        (tmp_path / "a.conll").write_text(f"{text} O\n")
        assert load_corpus(tmp_path / "a.conll").to_list() == inline(text)


def test_reading_imports_nothing_heavy():
    code = (
        "import sys, datasets_scripts.corpora.selection, datasets_scripts.formats.writing;"
        "print({'datasets', 'numpy', 'openpyxl', 'pyarrow', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=INPUTS.parents[1]).strip() == b"set()"


def test_real_brat_papers_join_their_fragments(real_data):
    corpus = read_corpus(real_data / "brat")
    lines = sum(len(path.read_text("utf-8").splitlines()) for path in (real_data / "brat").glob("*.ann"))
    assert (len(corpus.records), sum(len(record["entities"]) for record in corpus.records)) == (2, lines)
