"""Bytes as text, as they arrive."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain

MAX_SAMPLE_BYTES = 200_000

_ENCODINGS = ["utf-8", "utf-8-sig", "gb18030", "utf-16", "utf-16-le", "utf-16-be"]
_TELLING_BYTE = re.compile(rb"[\x00\x80-\xff]")  # before one, all the encodings agree
_CHINESE = re.compile("[\u4e00-\u9fff]")


def decoded(chunks: Iterator[bytes]) -> Iterator[str]:
    """Undecodable bytes become lone surrogates. Nothing waits for more than the end of its own line."""
    for chunk in chunks:
        if not (telling := _TELLING_BYTE.search(chunk)):
            yield chunk.decode()
            continue
        while chunk.find(b"\n", telling.start()) < 0 and len(chunk) < MAX_SAMPLE_BYTES:
            if not (more := next(chunks, b"")):
                break
            chunk += more
        yield from codecs.iterdecode(chain([chunk], chunks), _encoding(chunk), "surrogateescape")


def _encoding(sample: bytes) -> str:
    as_utf8 = sample.decode(errors="replace")
    if len(_CHINESE.findall(as_utf8)) >= max(3, as_utf8.count("\ufffd") / 5):
        return "utf-8-sig"  # even with damaged lines, which would make the rest pass for GB18030
    import chardet

    guess = chardet.detect(sample, include_encodings=_ENCODINGS, no_match_encoding="utf-8")["encoding"]
    if guess and guess.lower() == "gb18030" and _is_big5(sample):
        return "cp950"
    return guess or "utf-8"


def _is_big5(sample: bytes) -> bool:
    """Big5 is also valid GB18030, but as that it is full of kana and private characters."""

    def everyday(encoding: str) -> int:
        return sum(map(_is_everyday, sample[:2000].decode(encoding, "ignore")))

    return everyday("cp950") > everyday("gb18030")


def _is_everyday(character: str) -> bool:
    """GB2312 and Big5 each keep their common characters in one block."""
    in_gb2312 = b"\xb0\xa1" <= character.encode("gb2312", "ignore") <= b"\xd7\xf9"
    return in_gb2312 or b"\xa4\x40" <= character.encode("big5", "ignore") <= b"\xc6\x7e"
