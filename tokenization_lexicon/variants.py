"""The usual simplified form of each character that has another."""

import unicodedata
from functools import cache
from importlib import import_module

# PDFs give these radicals for the characters after them, and Unicode's normal forms do not join the two.
RADICALS = "⺟母⺠民⻁虎⻄西⻅见⻆角⻉贝⻋车⻑长⻓长⻔门⻘青⻙韦⻚页⻛风⻜飞⻝食"
RADICALS += "⻢马⻣骨⻤鬼⻥鱼⻦鸟⻧卤⻨麦⻩黄⻬齐⻮齿⻰龙⻳龟"
LOOK_ALIKES = [*range(0x2F00, 0x2FD6), *range(0xF900, 0xFB00)]  # Kangxi radicals, compatibility ideographs
IDEOGRAPHS = range(0x3400, 0xA000)


@cache
def simplified_forms() -> dict[str, str]:
    """Map traditional characters, from OpenCC, and radicals. No value is also a key."""
    converter = import_module("opencc").OpenCC  # only making a tokenizer needs it

    ideographs = list(map(chr, IDEOGRAPHS))
    forms = dict(zip(RADICALS[::2], RADICALS[1::2], strict=True))
    forms |= {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in LOOK_ALIKES}
    for standard in ("hk2s", "tw2s", "t2s"):
        converted = converter(standard).convert("\n".join(ideographs)).split("\n")
        for character, form in zip(ideographs, converted, strict=True):
            # A regional standard may not move a character that simplified text uses too, such as 么.
            if form != character and (standard == "t2s" or not character.encode("gb2312", "ignore")):
                forms[character] = form
    forms = {character: forms.get(form, form) for character, form in forms.items()}
    return {
        character: form
        for character, form in sorted(forms.items())
        if len(form) == 1 and form <= "\uffff" and form != character and forms.get(form, form) == form
    }


def usual_variants() -> str:
    """The pairs that a new tokenizer stores."""
    return "".join(character + form for character, form in simplified_forms().items())
