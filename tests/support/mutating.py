"""Files with a few bytes inserted, replaced or deleted."""

from hypothesis import strategies as st

_TEXTS = [
    *"\t\n\r ,;|\"'#=[]{}:0.-+\0\ufeff，²",
    "",
    "word",
    "code",
    "text",
    "合计",
    "null",
    "1e999",
    "9" * 30,
]
_PIECES = st.sampled_from([text.encode() for text in _TEXTS]) | st.binary(max_size=3)


@st.composite
def mutations(draw, samples):
    content = draw(st.sampled_from(samples))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(content)))
        while content[start : start + 1] and content[start] & 0xC0 == 0x80:  # within a UTF-8 character
            start += 1
        end = start + draw(st.sampled_from([0, 0, 1, 3, 12, len(content)]))
        content = content[:start] + draw(_PIECES) + content[end:]
    return content
