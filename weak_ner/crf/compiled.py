"""How kernels are compiled: by numba, when first called, and then kept on disk."""

from collections.abc import Callable
from typing import Any

import numba
from numba.extending import register_jitable

# No "nnan" or "ninf" among the flags: infinities carry the CRF's constraints.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract", "nsz", "arcp"}, "no_cfunc_wrapper": True}


def _compiler(**options: Any) -> Callable[[Callable], Any]:
    def compile_later(function: Callable) -> Any:
        try:  # beside the source, or else in the user's cache folder
            return numba.njit(cache=True, nogil=True, **_OPTIONS, **options)(function)
        except RuntimeError:  # neither can be written to
            return numba.njit(nogil=True, **_OPTIONS, **options)(function)

    return compile_later


kernel = _compiler()
parallel_kernel = _compiler(parallel=True)
# These cannot allocate. In return they count no references, which makes them faster to run and far faster to compile.
lean_kernel = _compiler(_nrt=False)
helper = register_jitable(_nrt=False, **_OPTIONS)
inlined = register_jitable(_nrt=False, forceinline=True, **_OPTIONS)
