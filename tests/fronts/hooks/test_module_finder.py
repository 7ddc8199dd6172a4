import os
import py_compile
from importlib.machinery import SourceFileLoader

from hub_checks.fronts.hooks.module_finder import Finder


def code_in(directory):
    spec = Finder(str(directory)).find_spec("hub_checks.one")
    return spec.loader.get_code(spec.name)


def test_a_compiled_file_is_used_only_while_it_is_that_of_the_source(tmp_path, monkeypatch):
    source = tmp_path / "old/hub_checks/one.py"
    source.parent.mkdir(parents=True)
    source.write_text("first = 1")
    py_compile.compile(source, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    with monkeypatch.context() as patch:
        patch.setattr(SourceFileLoader, "get_code", None)
        assert code_in(tmp_path / "old").co_names == ("first",)

    source = (tmp_path / "old").rename(tmp_path / "new") / "hub_checks/one.py"
    assert code_in(tmp_path / "new").co_filename == str(source)

    py_compile.compile(source, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    source.write_text("other = 1")
    os.utime(source, (1000, 1000))
    assert code_in(tmp_path / "new").co_names == ("other",)
