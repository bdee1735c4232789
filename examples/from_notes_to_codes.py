"""The whole way: notes, procedures with their context and codes, new terms, and a model that knows them.

python examples/from_notes_to_codes.py starter updated-model
"""

import sys

import softlexicon

checkpoint, output = sys.argv[1:]
notes = [
    {"id": "001", "text": "患者因胆囊结石入院，在全麻下行腹腔镜下胆囊切除术。"},
    {"id": "002", "text": "于硬膜外麻醉下行全子宫+双附件切除术，术后恢复可。"},
    {"id": "003", "text": "拟在全麻下行腹腔镜下胆囊切除术。"},
]
# Made-up codes. Give `CodeSuggester` the path of your own table instead.
table = [
    ("A.01", "腹腔镜下胆囊切除术"),
    ("A.02", "胆囊切除术"),
    ("B.01", "全子宫切除术"),
    ("B.02", "双侧输卵管卵巢切除术"),
]

ner = softlexicon.load(checkpoint)
suggester = softlexicon.CodeSuggester([softlexicon.Term(name, code=code) for code, name in table])
records = list(softlexicon.add_context(softlexicon.tag_records(ner, notes)))
for record in records:
    for procedure in (entity for entity in record["entities"] if entity["label"] == "手术"):
        name = procedure["word"]
        print(record["id"], name, procedure["attributes"]["assertion"])
        if softlexicon.is_fact(procedure):
            elements = softlexicon.split_elements(name)
            print("  elements:", *(f"{element['text']}/{element['type']}" for element in elements))
            print("  codes to confirm:", *(code["code"] for code in suggester.code(name)["codes"]))

new_terms = softlexicon.discover_terms(records, known=[name for _, name in table], labels=["手术"])
print("new terms:", [term["word"] for term in new_terms])

# In real use a person reviews the terms first.
ner.tokenizer.add_words([term["word"] for term in new_terms], type="手术")
ner.save_pretrained(output)
