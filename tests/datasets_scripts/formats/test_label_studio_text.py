from datasets_scripts.corpus import read_corpus


def test_the_text_is_the_field_that_holds_the_quoted_words():
    value = {"start": 1, "end": 6, "text": "阑尾切除术", "labels": ["手术"]}
    tasks = [
        {"data": {"stay": "A1", "note": text}, "annotations": [{"result": result}]}
        for text, result in (
            ("行阑尾切除术", [{"to_name": "t", "type": "labels", "value": value}]),
            ("无不适", []),
        )
    ]
    assert read_corpus(tasks).records == [
        {"text": "行阑尾切除术", "entities": [{"start": 1, "end": 6, "label": "手术"}]},
        {"text": "无不适", "entities": []},
    ]
