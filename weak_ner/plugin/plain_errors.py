"""Input errors under the `allennlp` command, which shows a traceback for any ordinary exception."""

from collections.abc import Iterator
from contextlib import contextmanager

from weak_ner.corpus.errors import InputError


class FatalInputError(InputError, SystemExit):
    """Caught like any `InputError`. Left uncaught, Python prints only its message and exits with status 1."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.code = f"Error: {message}"


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        raise FatalInputError(str(error)) from error
