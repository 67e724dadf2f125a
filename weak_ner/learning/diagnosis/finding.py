from typing import NamedTuple

ENOUGH = 30  # labels, before a share of them means anything


class Finding(NamedTuple):
    harm: float  # from 0 to 1, roughly the share of a type's names that it costs
    problem: str
    cure: str
