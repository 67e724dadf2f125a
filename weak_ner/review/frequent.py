"""The most frequent items of a stream, in bounded memory."""

from collections import Counter
from collections.abc import Hashable, Iterable


class Frequent[Item: Hashable]:
    """Counts exactly up to `capacity` distinct items. Past it the rarer half is forgotten, so counts may be low."""

    def __init__(self, capacity: int = 200_000) -> None:
        self.counts: Counter[Item] = Counter()
        self.is_exact = True
        self._capacity = capacity

    def update(self, items: Iterable[Item]) -> None:
        """As `Counter.update`: a mapping adds its values."""
        self.counts.update(items)
        if len(self.counts) > self._capacity:
            self.counts = Counter(dict(self.counts.most_common(self._capacity // 2)))
            self.is_exact = False
