"""Input errors under the `allennlp` command, which shows a traceback for any ordinary exception."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from weak_ner.corpus.errors import InputError


class FatalInputError(InputError, SystemExit):
    """Caught like any `InputError`. Left uncaught, Python prints only its message and exits with status 1."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.code = f"Error: {message}"


@contextmanager
def plain_errors() -> Iterator[None]:
    """Any other program gets an ordinary `InputError`, and is never made to exit."""
    try:
        yield
    except (InputError, OSError) as error:
        is_command = Path(sys.argv[0].removesuffix("__main__.py")).stem == "allennlp"
        raise (FatalInputError if is_command else InputError)(str(error)) from error
