"""The report of `softlexicon check` as plain text."""

from collections.abc import Mapping

from datasets_scripts.quoting import brief, visible
from softlexicon.evaluation.checking import Report, findings, label_totals
from softlexicon.reports.text_tables import format_table

EXAMPLES = 10
_ROWS = {
    "records": "Records",
    "characters": "Characters",
    "unreviewed": "Characters not reviewed",
    "mentions": "Mentions",
    "text_length": "Text length (least/median/most)",
    "mention_length": "Mention length",
    "without_mentions": "Texts with no mention",
    "repeated_texts": "Repeated texts",
    "nested": "Spans inside another",
    "crossing": "Spans crossing another",
    "edged_with_space": "Mentions edged with space",
}


def format_report(report: Report) -> str:
    """Lay out the result of `check_splits`."""
    parts, coverage = report["parts"], report.get("coverage")
    counts = [[title, *(_shown(part[key]) for part in parts.values())] for key, title in _ROWS.items()]
    labels = []
    for label, _ in label_totals(parts).most_common():
        shares = [f"{share:.1%}" for share in coverage[label].values()] if coverage else []
        labels.append([label, *(_shown(part["labels"].get(label, 0)) for part in parts.values()), *shares])
    lines = list(findings(report)) or ["Nothing was repaired or dropped, and nothing looks wrong."]
    for word, own in list(report["several_labels"].items())[:EXAMPLES]:
        lines.append(f"  {brief(word)}: {', '.join(f'{label} {count}' for label, count in own.items())}")
    sections = [
        format_table(["", *parts], counts),
        format_table(["Label", *parts, *(["In lexicon", "Characters in words"] if coverage else [])], labels),
        visible("\n".join(_samples(parts))),
        visible("\n".join(lines)),
    ]
    return "\n\n".join(filter(None, sections))


def _shown(value: int | Mapping[str, int]) -> str:
    return f"{value:,}" if isinstance(value, int) else "/".join(map(_shown, value.values()))


def _samples(parts: Report) -> list[str]:
    lines = []
    for name, part in parts.items():
        if part["samples"]:
            read_as = f", read as {' and '.join(part['read_as'])}" if part["read_as"] else ""
            lines += [f"Mentions in {name}{read_as}:", *(f"  {brief(each)}" for each in part["samples"])]
    return [*lines, "If these are cut or shifted, say with --offsets how the file counts."] if lines else []
