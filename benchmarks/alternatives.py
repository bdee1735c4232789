"""Other tools, each as a function from texts to entities."""

from collections.abc import Callable

import transformers

from modeling_softlexicon.sentences import sentence_ends
from modeling_softlexicon.windows import cut
from softlexicon.evaluation.scoring import spans_of
from softlexicon.training.recipes import DEFAULT_ENCODER


def spacy_ner(records: list) -> Callable:
    """spaCy's default NER on characters, trained just enough to find entities."""
    import spacy
    from spacy.training import Example

    nlp = spacy.blank("zh")
    nlp.add_pipe("ner")
    examples = [
        Example.from_dict(nlp.make_doc(each["text"]), {"entities": sorted(spans_of(each))})
        for each in records[:40]
    ]
    nlp.initialize(lambda: examples)
    for example in examples:
        nlp.update([example])
    return lambda texts: [document.ents for document in nlp.pipe(texts, batch_size=32)]


def stock_bert(tags: list[str], device: str, batch_size: int) -> Callable:
    """bert-base-chinese with a new head, in the stock pipeline, on our windows in order of length."""
    model = transformers.AutoModelForTokenClassification.from_pretrained(
        DEFAULT_ENCODER, id2label=dict(enumerate(tags))
    )
    model.classifier.bias.data[0] = 10  # mostly O, as after training
    ner = transformers.pipeline(
        "ner",
        model=model,
        tokenizer=DEFAULT_ENCODER,
        aggregation_strategy="simple",
        batch_size=batch_size,
        device=device,
    )
    return lambda texts: ner(
        sorted(
            (
                text[start:end]
                for text in texts
                for *_, start, end in cut(len(text), 250, sentence_ends(text))
            ),
            key=len,
        )
    )
