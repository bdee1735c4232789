"""Split a procedure name into typed elements: 腹腔镜下 (App) + 胆囊 (Ana) + 切除术 (Lea)."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache
from itertools import tee

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.records import Element
from datasets_scripts.starter import starter_lexicon
from modeling_softlexicon.rendering import Rendering
from softlexicon.lexicons.defaults import read_all_terms
from softlexicon.terms.names import BREAKS, read_name, without
from tokenization_lexicon.lexicon import Lexicon, Piece, TermLike

# In the order of preference for a word that has several.
ELEMENT_TYPES = ("App", "Ana", "Dis", "Sym", "Equ", "Drug", "Lea")
# Lists count on different scales, so their counts are set aside: fewest words win, then the user's.
STARTER_FREQUENCY, USER_FREQUENCY = 10, 40
INSIDE_LATIN_WORD_OR_NUMBER = re.compile(r"(?<=[a-z])(?=[a-z])|(?<=[0-9])(?=[0-9])")


def _element_types_by_word(terms: Iterable[TermLike]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for term in terms:
        types = () if isinstance(term, str) or len(term) < 3 else term[2] or ()
        for name in [types] if isinstance(types, str) else types:
            if name in ELEMENT_TYPES:
                found.setdefault(read_name(term[0]).text, set()).add(name)
    return found


def _ranked(types: Iterable[str], starter_types: Container[str]) -> list[str]:
    """A model's lexicon holds a user's type beside the starter's, and the user's goes first."""
    return sorted(types, key=lambda name: (name == "Lea", name in starter_types, ELEMENT_TYPES.index(name)))


class ElementSplitter:
    """Cuts names along the best path over the starter lexicon and `extra_terms`.

    An extra term is `(word, frequency, types, ...)`, and its element types replace the starter lexicon's.
    One with no element type, such as a whole procedure typed 手术, takes no part.
    """

    def __init__(self, extra_terms: Iterable[TermLike] = ()) -> None:
        if isinstance(extra_terms, str):
            raise TypeError(f"Give terms, not the string {extra_terms!r}. `read_terms` reads a file.")
        starter, extra = _element_types_by_word(starter_lexicon()), _element_types_by_word(extra_terms)
        rows = [
            (
                word,
                USER_FREQUENCY if word in extra else STARTER_FREQUENCY,
                _ranked(types, starter.get(word, ())),
            )
            for word, types in (starter | extra).items()
        ]
        self._lexicon = Lexicon(rows, fold_digits=False)

    def split(self, name: str) -> list[Element]:
        """Give elements that join up to `name`. A stretch that no word explains has the type None."""
        return next(self.split_all([name]))

    def split_all(self, names: Iterable[str]) -> Iterator[list[Element]]:
        """Yield the elements of each name. Much faster than one call a name."""
        if isinstance(names, str):
            raise TypeError(f"Give a list of names, not the string {names!r}. `split` takes one name.")
        read, to_segment = tee((name, without(read_name(name), BREAKS)) for name in names)
        paths = self._lexicon.segment_all(reading.text for _, reading in to_segment)
        return (self._to_elements(*pair, pieces) for pair, pieces in zip(read, paths, strict=True))

    def _to_elements(self, name: str, reading: Rendering, pieces: list[Piece]) -> list[Element]:
        # The drug EPI is no element of "Epidural".
        bad_cuts = {cut.start() for cut in INSIDE_LATIN_WORD_OR_NUMBER.finditer(reading.text)}
        choices = [
            () if start in bad_cuts or end in bad_cuts else self._lexicon.types_of(index)
            for start, end, index in pieces
        ]
        spans: list[tuple[int, int, str | None]] = []
        done = 0
        for piece, types, next_types in zip(pieces, choices, [*choices[1:], ()], strict=False):
            if types:
                start, end = reading.to_original(piece.start, piece.end)
                spans += [(done, start, None), (start, end, _choose_type(types, ends_phrase=not next_types))]
                done = end
        return [
            Element(start=start, end=end, text=name[start:end], type=kind)
            for start, end, kind in [*spans, (done, len(name), None)]
            if start < end
        ]


def _choose_type(types: Sequence[str], ends_phrase: bool) -> str | None:
    """A leading term closes its phrase: 造口 is Lea in 回肠造口 and Ana in 造口还纳术."""
    if ends_phrase and "Lea" in types:
        return "Lea"
    return types[0] if types else None


@cache
def _starter_splitter() -> ElementSplitter:
    return ElementSplitter()


def split_elements(
    name: str, lexicon: PathLike | Iterable[PathLike | tuple[object, ...]] = ()
) -> list[Element]:
    """Split one name. `lexicon` adds typed words: files, "Type=file" or `(word, frequency, types)` tuples.

    For many names with a lexicon, make one `ElementSplitter`, which reads the words once.
    """
    terms = read_all_terms(lexicon)
    if not terms:
        return _starter_splitter().split(name)
    if not _element_types_by_word(terms):
        raise InputError(
            f"No word of the lexicon has an element type ({', '.join(ELEMENT_TYPES)}). Add a `type` column, "
            'or type a whole file as "Ana=FILE", or give tuples such as ("胆囊", 0, "Ana").'
        )
    return ElementSplitter(terms).split(name)


def format_elements(elements: Iterable[Element]) -> str:
    """Write elements for one cell of a table: `全子宫/Ana + 双附件/Ana 切除术/Lea`."""
    return " ".join(f"{part['text']}/{part['type']}" if part["type"] else part["text"] for part in elements)
