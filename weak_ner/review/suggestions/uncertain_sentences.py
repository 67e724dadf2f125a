"""The sentences that would teach a model most for the time that labelling them takes."""

import heapq
from collections.abc import Collection, Iterable

from weak_ner.corpus.formats.exports import LONG_RECORD
from weak_ner.review.suggestions.opinions import Opinion

SHORTLIST = 20  # candidates for each sentence that is asked for
OVERHEAD = 100  # opening and confirming a sentence is taken to cost as much as reading this many tokens


def _worth(opinion: Opinion, settled: Collection[str] = ()) -> float:
    """Tags expected to be wrong, by cost. Each word counts once, and not at all if a chosen sentence settles it."""
    tokens = opinion.sentence.tokens
    by_word = dict(sorted(zip(tokens, opinion.doubts, strict=True)))
    return sum(doubt for word, doubt in by_word.items() if word not in settled) / (len(tokens) + OVERHEAD)


class UncertainSentences:
    def __init__(self, count: int) -> None:
        self._count = count
        self._shortlist: dict[tuple[str, ...], tuple[float, Opinion]] = {}

    def add(self, opinions: Iterable[Opinion]) -> None:
        for opinion in opinions:
            if len(opinion.doubts) <= LONG_RECORD:
                self._shortlist.setdefault(tuple(opinion.sentence.tokens), (_worth(opinion), opinion))
        best = heapq.nlargest(SHORTLIST * self._count, self._shortlist.items(), key=lambda item: item[1][0])
        self._shortlist = dict(best)

    def ranked(self, taken: Iterable[Opinion] = ()) -> list[Opinion]:
        """A greedy choice, among those not `taken`. Worth only falls, so only the queue's head needs a new look."""
        left_out = {tuple(opinion.sentence.tokens) for opinion in taken}
        queue = [
            (-worth, place, opinion)
            for place, (tokens, (worth, opinion)) in enumerate(self._shortlist.items())
            if tokens not in left_out
        ]
        chosen: list[Opinion] = []
        settled: set[str] = set()
        while queue and len(chosen) < self._count:
            stale, place, opinion = heapq.heappop(queue)
            worth = _worth(opinion, settled)
            if worth < -stale:
                heapq.heappush(queue, (-worth, place, opinion))
                continue
            chosen.append(opinion)
            typical = sum(opinion.doubts) / len(opinion.doubts)
            settled.update(
                word for word, doubt in zip(opinion.sentence.tokens, opinion.doubts, strict=True) if doubt >= typical
            )
        return chosen
