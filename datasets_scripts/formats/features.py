"""Types for `datasets`, whose `map` cannot infer them when its first batch has no entity."""

from datasets import Features, List, Value

_SPAN = {"start": Value("int64"), "end": Value("int64")}
_FOUND = {"word": Value("string"), "score": Value("float64")}

# The type of a column with a list of entities: as a pipeline gives them, and as `tag_records` does.
PIPELINE_ENTITIES = List({"entity_group": Value("string"), **_FOUND, **_SPAN})
RECORD_ENTITIES = List({**_SPAN, "label": Value("string"), **_FOUND})

LABELLED_RECORD = Features({"text": Value("string"), "entities": List({**_SPAN, "label": Value("string")})})
UNREVIEWED = List(List(Value("int64")))
