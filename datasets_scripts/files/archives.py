"""The limit on what a zip file, such as a workbook, may unpack to."""

import zipfile
from pathlib import Path

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike

MEGABYTE = 1_000_000
ALWAYS_ALLOWED = 20 * MEGABYTE
MAX_GROWTH = 200  # real workbooks grow 5 to 30 times
MAX_UNPACKED = 2000 * MEGABYTE


def require_modest_zip(path: PathLike) -> None:
    """Refuse by the sizes in the zip's directory, which `zipfile` never reads past."""
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    limit = min(MAX_UNPACKED, max(ALWAYS_ALLOWED, MAX_GROWTH * Path(path).stat().st_size))
    if unpacked > limit:
        raise InputError(
            f"{path} unpacks to {unpacked // MEGABYTE:,} MB, and the limit for a file of its size is "
            f"{limit // MEGABYTE:,} MB. Save its contents as CSV or JSON Lines, which have no such limit."
        )
