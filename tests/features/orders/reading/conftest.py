import pytest
from support.shell import git

from hub_checks.features.orders.reading import change


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """Reads the change between two sets of files."""
    repo = tmp_path_factory.mktemp("reading")
    git(repo, "init", "--quiet", "--bare")

    def read_change(before, after, commands=()):
        stream = ""
        for branch, files in (("old", before), ("new", after)):
            stream += f"commit refs/heads/{branch}\ncommitter A <a@example.com> 0 +0000\ndata 0\n"
            for path, text in files.items():
                stream += f"M 644 inline {path}\ndata {len(text.encode())}\n{text}\n"
        git(repo, "fast-import", "--quiet", "--force", stdin=stream)
        return change.read(str(repo), "old", "new", list(commands))

    return read_change
