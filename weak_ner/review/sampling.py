"""An even, repeatable sample of a stream of unknown length (Vitter 1985, Algorithm R)."""

import random
from collections.abc import Callable
from typing import Any


class Sample[Item]:
    def __init__(self, size: int) -> None:
        self.items: list[Item] = []
        self.seen = 0
        self._size = size
        self._random = random.Random(0).random

    def offer(self, make: Callable[..., Item], *arguments: Any) -> None:
        """Few items are taken, so only those are made."""
        self.seen += 1
        if self.seen <= self._size:
            self.items.append(make(*arguments))
        elif (place := int(self._random() * self.seen)) < self._size:
            self.items[place] = make(*arguments)
