"""The scorer as an `evaluate.Metric`. It has its own module because `evaluate` is optional."""

from collections.abc import Sequence

import datasets
import evaluate

from softlexicon.evaluation.metric import score_tags

TagLists = Sequence[Sequence[str]]


class EntityMetric(evaluate.Metric):
    """Entity scores from tag sequences. It takes the place of `evaluate.load("seqeval")`."""

    def _info(self) -> evaluate.MetricInfo:
        tags = datasets.Sequence(datasets.Value("string"))
        return evaluate.MetricInfo(
            description="Strict and relaxed entity scores, by type and by length, with errors by kind.",
            citation="",
            inputs_description="predictions, references: lists of tag lists in BIO, BIOES, BMES or BILOU.",
            features=datasets.Features({"predictions": tags, "references": tags}),
        )

    def _compute(
        self, *, predictions: TagLists = (), references: TagLists = (), **_: object
    ) -> dict[str, object]:
        scores = score_tags(references, predictions)
        rows = zip(references, predictions, strict=True)
        hits = [wanted == found for row in rows for wanted, found in zip(*row, strict=True)]
        return {
            **scores,
            "overall_precision": scores["precision"],
            "overall_recall": scores["recall"],
            "overall_f1": scores["f1"],
            "overall_accuracy": sum(hits) / max(len(hits), 1),
        }
