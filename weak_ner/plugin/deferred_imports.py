"""Putting off a package's imports of libraries until it uses them, as PEP 810 will."""

import builtins
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

_hooking = threading.RLock()  # two threads could otherwise restore each other's hook for good


class _Window:
    is_open = True


class _Deferred:
    """Stands for a module, or for something reached from it. Using it imports the real thing."""

    def __init__(self, window: _Window, module: str, path: tuple[str, ...]) -> None:
        self.__window, self.__module, self.__path, self.__found = window, module, path, None

    def __real(self) -> Any:
        if self.__found is None:
            import_module(self.__module)
            found: Any = import_module(self.__path[0])
            for name in self.__path[1:]:
                found = getattr(found, name) if hasattr(found, name) else import_module(f"{found.__name__}.{name}")
            self.__found = found
        return self.__found

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") and self.__window.is_open:  # `typing` probes annotations for these
            raise AttributeError(name)
        if self.__window.is_open:
            return _Deferred(self.__window, self.__module, (*self.__path, name))
        return getattr(self.__real(), name)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self.__real()(*arguments, **options)

    def __getitem__(self, key: Any) -> Any:
        return self.__real()[key]

    def __contains__(self, key: Any) -> bool:
        return key in self.__real()

    def __instancecheck__(self, instance: Any) -> bool:
        return isinstance(instance, self.__real())

    def __mro_entries__(self, bases: tuple[Any, ...]) -> tuple[type]:
        return (self.__real(),)


@contextmanager
def deferring(importer: str, libraries: Collection[str]) -> Iterator[None]:
    """Affects only the import statements of the package `importer`. Everyone else gets the libraries as usual."""
    window = _Window()

    def import_(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        path = tuple(name.split("."))
        if not level and path[0] in libraries and (globals or {}).get("__name__", "").partition(".")[0] == importer:
            return _Deferred(window, name, path if fromlist else path[:1])
        return real_import(name, globals, locals, fromlist, level)

    with _hooking:
        real_import, builtins.__import__ = builtins.__import__, import_
        try:
            yield
        finally:
            builtins.__import__, window.is_open = real_import, False
