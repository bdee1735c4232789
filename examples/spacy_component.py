"""A spaCy component that sets `doc.ents`, and `doc.spans["medical"]` with the nested entities too.

python examples/spacy_component.py starter
"""

import sys
from collections.abc import Iterable, Iterator

import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans, minibatch

import softlexicon

Span.set_extension("score", default=None, force=True)
Span.set_extension("attributes", default=None, force=True)


@Language.factory("softlexicon", default_config={"model": "starter"}, assigns=["doc.ents", "doc.spans"])
class MedicalEntities:
    def __init__(self, nlp: Language, name: str, model: str) -> None:
        self.ner = softlexicon.load(model)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            records = softlexicon.tag_records(self.ner, [{"text": doc.text} for doc in batch])
            for doc, record in zip(batch, softlexicon.add_context(records), strict=True):
                doc.spans["medical"] = [span_of(doc, entity) for entity in record["entities"]]
                doc.ents = filter_spans(doc.spans["medical"])
                yield doc


def span_of(doc: Doc, entity: softlexicon.Entity) -> Span:
    """spaCy's Chinese has a token a character. Under a word segmenter, a span grows to whole words."""
    span = doc.char_span(entity["start"], entity["end"], entity["label"], alignment_mode="expand")
    span._.score, span._.attributes = entity["score"], entity["attributes"]
    return span


nlp = spacy.blank("zh")
nlp.add_pipe("softlexicon", config={"model": sys.argv[1]})
for doc in nlp.pipe(["患者因急性胆囊炎入院，拒绝行腹腔镜下胆囊切除术。"]):
    for span in doc.ents:
        print(span.text, span.label_, f"{span._.score:.2f}", span._.attributes["assertion"])
