"""A reviewer's verdict on a row of a table."""

from datasets_scripts.errors import InputError
from datasets_scripts.quoting import brief

VERDICT_COLUMNS = ("verdict", "审核结果", "审核意见")
VERDICTS = ("accept", "reject")

_ACCEPTING = "accept accepted ok yes y true correct right keep 1 ✓ ✔ √ 对 是 正确 通过 接受 保留"
_REJECTING = "reject rejected no n false wrong delete 0 x × ✗ ✘ 错 否 错误 不通过 拒绝 删除"
_REJECTS = dict.fromkeys(["", *_ACCEPTING.split()], False) | dict.fromkeys(_REJECTING.split(), True)


def is_rejected(verdict: str, where: str) -> bool:
    """A row with no verdict stands."""
    try:
        return _REJECTS[verdict.strip().casefold()]
    except KeyError:
        raise InputError(
            f"{where}: the verdict {brief(verdict)} is not understood. "
            f"Write {' or '.join(VERDICTS)}, or clear it."
        ) from None
