import pytest
from support.runners import Project


@pytest.fixture
def project(tmp_path, on_path, monkeypatch):
    return Project(tmp_path, on_path, monkeypatch)
