"""CMeEE's lines: `text|||start end type|||...`, where the end is included."""

import re

from datasets_scripts.errors import InputError
from datasets_scripts.files.json_values import looks_like_json
from datasets_scripts.files.lines import at_line
from datasets_scripts.formats.collecting import Collector, Mention
from datasets_scripts.quoting import brief

_SPAN = re.compile(r"\s*(\d{1,9})\s+(\d{1,9})\s+(\S.*)")
_MEND = "Write the line as text|||start end type|||."


def recognises(collector: Collector) -> bool:
    return any("|||" in line and not looks_like_json(line) for line in collector.head[:1])


def read(collector: Collector) -> None:
    inclusive = not collector.reading.offsets
    for number, line in enumerate(collector.lines, 1):
        if not line.strip():
            continue
        where, mentions = at_line(collector.path, number), []
        text, *spans = re.split(r"\|\|\|(?!\|(?!\|\|))", line.rstrip("\r\n"))  # a text may end with |
        if not spans:
            raise InputError(f"{where}: the text is not followed by |||. {_MEND}")
        for span in filter(str.strip, spans):
            if not (found := _SPAN.fullmatch(span)):
                raise InputError(f"{where}: {brief(span)} is not a span. {_MEND}")
            mentions.append(Mention(int(found[1]), int(found[2]) + inclusive, found[3]))
        collector.add(text, collector.placed(text, mentions, where), where)
