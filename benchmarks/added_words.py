"""Does a typed list of the mentions that a model missed bring them back? This uses known answers.

python -m benchmarks.added_words MODEL FILE
"""

import sys

import softlexicon
from softlexicon.evaluation.scoring import spans_of


def main(model: str, file: str) -> None:
    ner, records = softlexicon.load(model), softlexicon.read_corpus(file).records

    def mentions(tagged) -> set:
        return {(number, *span) for number, record in enumerate(tagged) for span in spans_of(record)}

    gold, before = mentions(records), mentions(softlexicon.tag_records(ner, records))
    missed = gold - before
    terms = {(records[number]["text"][start:end], 0, (label,)) for number, start, end, label in missed}
    ner.tokenizer.add_words(sorted(terms))
    after = mentions(softlexicon.tag_records(ner, records))

    print(f"Missed: {len(missed):,} of {len(gold):,} mentions, giving {len(terms):,} typed words")
    print(f"Recovered: {len(missed & after):,} ({len(missed & after) / len(missed):.1%})")
    added, lost = ner.tokenizer.featurizer.exact_lexicon(terms), (gold & before) - after
    elsewhere = [
        number
        for number, start, end, _ in lost
        if not any(left < end and start < right for left, right, _ in added.find(records[number]["text"]))
    ]
    print(f"Right before and now lost: {len(lost):,} of {len(gold & before):,}")
    print(f"Of those, touching no added word: {len(elsewhere):,}")
    print(f"Wrong predictions: {len(before - gold):,} before, {len(after - gold):,} after")
    print(
        "F1: {:.2f} before, {:.2f} after".format(
            *(200 * len(gold & found) / (len(gold) + len(found)) for found in (before, after))
        )
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
