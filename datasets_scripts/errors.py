"""The error for bad input."""

from collections.abc import Callable


class InputError(ValueError):
    """Input that cannot be used. The message gives the place, the cause and the mend."""


OnError = Callable[[InputError], object]  # told of a bad row; if it returns, reading goes on


def refuse(error: InputError) -> None:
    raise error
