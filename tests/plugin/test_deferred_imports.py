import builtins
import sys
from importlib import import_module

import pytest

from weak_ner.plugin.deferred_imports import deferring


@pytest.fixture
def importing(tmp_path, monkeypatch):
    """Imports a module of this source, with its imports of the package `slow` deferred."""
    (tmp_path / "slow").mkdir()
    (tmp_path / "slow/__init__.py").write_text("NUMBER = 7")
    (tmp_path / "slow/parts.py").write_text("class Thing: pass\nTABLE = {'key': 1}")
    (tmp_path / "bystander.py").write_text("import slow")
    monkeypatch.syspath_prepend(tmp_path)

    def run(source):
        (tmp_path / "user.py").write_text(source)
        with deferring("user", {"slow"}):
            return import_module("user")

    yield run
    for name in ("user", "bystander", "slow", "slow.parts"):
        sys.modules.pop(name, None)


def test_a_library_loads_only_when_it_is_used(importing):
    user = importing(
        "import typing, slow, slow.parts as parts\nfrom slow.parts import TABLE, Thing\n"
        "def make(one: typing.Optional[Thing] = None) -> slow.parts.Thing: return Thing()"
    )
    assert "slow" not in sys.modules
    assert type(user.make()) is user.parts.Thing is sys.modules["slow.parts"].Thing
    assert isinstance(user.make(), user.Thing) and not isinstance(7, user.Thing)
    assert (user.slow.NUMBER, user.TABLE["key"], "key" in user.TABLE) == (7, 1, True)


def test_base_classes_and_other_modules_get_the_real_thing(importing):
    user = importing("import bystander\nfrom slow.parts import Thing\nclass Mine(Thing): pass")
    assert user.Mine.__bases__ == (sys.modules["slow.parts"].Thing,)
    assert user.bystander.slow is sys.modules["slow"]


def test_importing_is_as_before_after_a_failure(importing):
    before = builtins.__import__
    with pytest.raises(ZeroDivisionError):
        importing("1 / 0")
    assert builtins.__import__ is before
