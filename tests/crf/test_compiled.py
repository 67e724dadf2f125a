import importlib
import runpy
import sys
import types

import pytest

from weak_ner.crf import compiled


@pytest.fixture
def fresh_kernel(tmp_path, monkeypatch):
    """Imports a kernel anew, as each process does, from a folder in which nothing can be cached."""
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    monkeypatch.setitem(sys.modules, "installed", types.ModuleType("installed"))
    (tmp_path / "__pycache__").touch()  # a file in the way stops root too, which permissions do not
    (tmp_path / "installed.py").write_text(
        "from weak_ner.crf.compiled import kernel\n@kernel\ndef twice(x): return 2 * x"
    )
    return lambda: runpy.run_path(str(tmp_path / "installed.py"), run_name="installed")["twice"]


def test_a_read_only_installation_compiles_once(fresh_kernel, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    first, second = fresh_kernel(), fresh_kernel()
    assert first(2) == second(2) == 4
    assert first.stats.cache_misses and second.stats.cache_hits and not second.stats.cache_misses


def test_kernels_run_where_nothing_can_be_written(fresh_kernel, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "__pycache__"))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    twice = fresh_kernel()
    assert twice(2) == 4
    assert twice.stats.cache_path is None


def test_a_change_to_a_helpers_file_compiles_the_kernel_again(tmp_path, monkeypatch):
    (package := tmp_path / "edited").mkdir()
    (package / "kernels.py").write_text(
        "from weak_ner.crf.compiled import kernel\nfrom edited.helpers import FACTOR\n"
        "@kernel\ndef scaled(x): return FACTOR * x"
    )
    monkeypatch.syspath_prepend(tmp_path)
    for factor in (2, 30):
        (package / "helpers.py").write_text(f"FACTOR = {factor}")
        assert importlib.import_module("edited.kernels").scaled(1) == factor
        del sys.modules["edited.kernels"], sys.modules["edited.helpers"]  # as in a new process
        compiled._sources.cache_clear()
