"""numba, where it is installed. A checkpoint works without it."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

try:
    from numba import njit

    HAS_KERNELS = True
except ImportError:
    HAS_KERNELS = False

Function = TypeVar("Function", bound=Callable)


def compiled(function: Function) -> Function:
    if not HAS_KERNELS:
        return function
    # Not all of fastmath: infinities mark what is forbidden.
    kernel = njit(function, nogil=True, fastmath={"contract", "nsz"}, error_model="numpy")
    with suppress(RuntimeError):  # there may be no folder that this user can write to
        kernel.enable_caching()
    return kernel
