"""A token's shape as one character, so that patterns of tokens can be found with regular expressions."""

BREAK = "\n"  # the token before and after each sentence, and its own shape
CAPITALISED = "AIU"
REMEMBERED = 1 << 18


def _shape(token: str) -> str:
    """A for a capitalised word, I for a short one, U for capitals, a for lower case, c for a script without case."""
    first = token[0]
    if first.istitle():
        return "U" if len(token) > 1 and token.isupper() else "I" if len(token) <= 3 else "A"
    if first.isalpha():
        return "a" if first.islower() and first.title() != first else "c"  # Georgian never capitalises
    if first.isdigit():
        return "0"
    if token in (BREAK, "."):
        return token
    return "-" if token in "-'’&" else '"' if token in '"“„«:' else ","


class _Shapes(dict[str, str]):
    """Every token of a wiki comes through here, so this saves the bookkeeping of `lru_cache`."""

    def __missing__(self, token: str) -> str:
        if len(self) > REMEMBERED:
            self.clear()
        return self.setdefault(token, _shape(token))


shape = _Shapes().__getitem__


def is_capitalised(token: str) -> bool:
    return shape(token) in CAPITALISED
