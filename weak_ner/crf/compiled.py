"""How kernels are compiled: by numba, when first called, and then kept on disk."""

import hashlib
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.extending import register_jitable

# No "nnan" or "ninf" among the flags: infinities carry the CRF's constraints.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract", "nsz", "arcp"}, "no_cfunc_wrapper": True}


@cache
def _sources(module: str) -> frozenset[str]:
    """The text of a module, and of those of its package that it has imported names from."""
    path = getattr(sys.modules.get(module), "__file__", None)
    text = Path(path).read_text("utf-8") if path and path.endswith(".py") else ""
    imported = re.findall(rf"^from ({module.partition('.')[0]}\.[\w.]+) import", text, re.MULTILINE)
    return frozenset([text]).union(*map(_sources, imported))


def _compiler(**options: Any) -> Callable[[Callable], Any]:
    def compile_later(function: Callable) -> Any:
        # numba's cache watches only the kernel's own file, yet compiles helpers from other files into it.
        digest = hashlib.sha256("".join(sorted(_sources(function.__module__))).encode()).hexdigest()
        function.__qualname__ += f"_{digest[:8]}"
        try:  # beside the source, or else in the user's cache folder
            return numba.njit(cache=True, nogil=True, **(_OPTIONS | options))(function)
        except RuntimeError:  # neither can be written to
            return numba.njit(nogil=True, **(_OPTIONS | options))(function)

    return compile_later


kernel = _compiler()
parallel_kernel = _compiler(parallel=True)
summing_kernel = _compiler(fastmath=_OPTIONS["fastmath"] | {"reassoc"})  # its sums become vector instructions
# These cannot allocate. In return they count no references, which makes them faster to run and far faster to compile.
lean_kernel = _compiler(_nrt=False)
helper = register_jitable(_nrt=False, **_OPTIONS)
inlined = register_jitable(_nrt=False, forceinline=True, **_OPTIONS)
