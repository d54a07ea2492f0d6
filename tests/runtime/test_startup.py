import sys
from importlib import import_module

from er_core.runtime.startup import deferring


def test_a_deferred_module_is_imported_when_it_is_first_used(tmp_path, monkeypatch, capsys):
    (tmp_path / "slow_library.py").write_text("print('imported')\nanswer = 42")
    (tmp_path / "eager_library.py").write_text("import slow_library")
    monkeypatch.syspath_prepend(tmp_path)
    with deferring("slow_library", "absent_library"):
        eager = import_module("eager_library")
        assert "absent_library" not in sys.modules
    assert (capsys.readouterr().out, "slow_library" in sys.modules) == ("", False)
    assert eager.slow_library.answer == import_module("slow_library").answer == 42
    assert capsys.readouterr().out == "imported\n"
