"""Keeping Python's cycle collector out of work that makes many objects and no cycles."""

import gc


class CollectorPaused:
    """Each of its full passes visits the million objects that PyTorch and AllenNLP are made of."""

    def __enter__(self) -> None:
        self._was_collecting = gc.isenabled()
        gc.disable()

    def __exit__(self, *exception: object) -> None:
        if self._was_collecting:
            gc.enable()
