"""What a reader understood, said to the user."""

import logging
import sys
from collections.abc import Iterable
from itertools import islice

from datasets_scripts.quoting import brief, visible

SAMPLES = 3

logger = logging.getLogger(__name__)


def counted(number: int, noun: str) -> str:
    plural = f"{noun}es" if noun.endswith("s") else f"{noun}s"
    return f"{number:,} {noun if number == 1 else plural}"


def tell(summary: str, samples: Iterable[str] = ()) -> None:
    """Samples may be a patient's words, so they go to a terminal and never to a redirected log."""
    message = visible(summary)
    if sys.stderr and sys.stderr.isatty() and (shown := ", ".join(map(brief, islice(samples, SAMPLES)))):
        message += f"\n  For example: {shown}"
    logger.info("%s", message)
