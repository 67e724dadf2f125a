class InputError(Exception):
    """Something that the user can mend. The message says where and how, and is shown without a traceback."""


class BadRow(InputError):
    """One record of a file that cannot be read. Readers yield these, so that several can be listed or skipped."""

    def __init__(self, cause: str, line: int = 0, is_first: bool = True) -> None:
        super().__init__(cause)
        self.line = line
        self.is_first = is_first  # of its sentence
