"""From what the user gave to what every stage of a run learns from."""

from collections.abc import Iterable
from dataclasses import replace

from datasets_scripts.corpora.mixing import labels_of, leaving_unmarked
from datasets_scripts.corpus import Source, read_corpus
from datasets_scripts.errors import InputError
from datasets_scripts.records import Record
from datasets_scripts.splits import Split, deal
from softlexicon.checkpoints.loading import SoftLexiconPipeline
from softlexicon.training.fitting import Material
from softlexicon.training.further import Start, take_over
from softlexicon.training.lexicon_sources import LexiconSources
from softlexicon.training.list_labels import label_by_lists, with_terms_swapped
from softlexicon.training.lookalikes import open_stretches
from softlexicon.training.parts import Parts, check_labels
from softlexicon.training.raw_text import Paths, sample, unlabeled_texts


def parts_from_lists(
    unlabeled: Paths,
    sources: LexiconSources,
    dev: Source | None,
    test: Source | None,
    split: Split | None,
    old: SoftLexiconPipeline | None,
    characters: int,
    seed: int,
) -> Parts:
    """Label so many `characters` of raw text. Without `dev` records, `split` holds some of it out."""
    terms = [term for term in sources.merged_terms if term.types]
    if not terms:
        raise InputError("Give labelled files or --dataset NAME, or typed term lists: --lexicon TYPE=FILE.")
    check_labels({name for term in terms for name in term.types})
    if split and split.shares[2]:
        raise InputError("A test part needs labelled data. Leave out --split.")
    dev_records, test_records = (
        read_corpus(each).records if each is not None else [] for each in (dev, test)
    )
    texts = unlabeled_texts(unlabeled, (), _texts(dev_records + test_records))
    records = label_by_lists(sample(texts, characters), terms, old)
    if split:
        records, dev_records = deal(records, split).values()
    records = list(with_terms_swapped(records, terms, seed))
    check_labels(labels_of(records))
    if old:  # the lists do not say where its entities are not
        records = leaving_unmarked(records, old.model.crf.labels)
    return Parts(records, dev_records, test_records, split, is_from_lists=True)


def prepare(
    parts: Parts,
    unlabeled: Paths,
    sources: LexiconSources,
    old: SoftLexiconPipeline | None,
    keep_labels: bool | None,
) -> tuple[Material, Start | None]:
    raw_texts, start = unlabeled_texts(unlabeled, parts.texts, parts.held_out), None
    if parts.is_from_lists:
        sources = sources.withholding(labels_of(parts.train))
    if old:
        start, parts = take_over(old, parts, keep_labels)
    else:
        stretches = zip(parts.train, open_stretches(parts.train), strict=True)
        parts = replace(parts, train=[{**record, "unreviewed": own} for record, own in stretches])
    labels = sorted(labels_of(parts.train).union(start.kept if start else ()))
    return Material(parts, labels, raw_texts, sources), start


def _texts(records: Iterable[Record]) -> list[str]:
    return [record["text"] for record in records]
