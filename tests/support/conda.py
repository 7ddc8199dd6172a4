"""Programs from conda-forge, fetched once into the project's cache."""

import os
import shutil

import pytest

from hub_checks.base.files import Lock

from .shell import PROJECT, run, write

# Read before the tests empty the environment: it may name a mirror.
MICROMAMBA = shutil.which("micromamba")
SETTINGS = {name: value for name, value in os.environ.items() if name.startswith(("CONDA", "MAMBA", "HOME"))}
# .ci/run sets this, so that a run without these programs cannot pass there.
IS_REQUIRED = "HUB_TESTS_NEED_CONDA" in os.environ


def install(name, version):
    """The program of a package that needs no other."""
    prefix = PROJECT / ".cache" / f"{name}-{version}"
    prefix.parent.mkdir(exist_ok=True)
    with Lock(f"{prefix}.lock"):
        if not (prefix / "done").exists():
            if not MICROMAMBA:
                give_up = pytest.fail if IS_REQUIRED else pytest.skip
                give_up(f"micromamba is not installed, so {name} cannot be fetched")
            shutil.rmtree(prefix, ignore_errors=True)
            options = ["--yes", "--quiet", "--no-deps", "--override-channels", "--channel=conda-forge"]
            store = {"MAMBA_ROOT_PREFIX": PROJECT / ".cache/mamba"}
            run(MICROMAMBA, "create", *options, "-p", prefix, f"{name}={version}", env=SETTINGS | store)
            write(prefix / "done", "")
    return str(prefix / "bin" / name)
