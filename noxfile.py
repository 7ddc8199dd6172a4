"""Development tasks. They use the environment that runs nox; scripts/test builds one in .venv."""

import sys

import nox

nox.options.default_venv_backend = "none"
nox.options.sessions = ["lint", "tests"]


def tool(session: nox.Session, *args: str) -> None:
    session.run(sys.executable, "-m", *args)


@nox.session
def tests(session: nox.Session) -> None:
    """Run the tests."""
    session.run("scripts/test", *session.posargs)


@nox.session
def lint(session: nox.Session) -> None:
    """Run ruff on everything, mypy on the source, and check the layers."""
    tool(session, "ruff", "check", ".")
    tool(session, "ruff", "format", "--check", ".")
    tool(session, "mypy")
    session.run(sys.executable, "-c", "from importlinter.cli import lint_imports_command as run; run()")


@nox.session
def benchmarks(session: nox.Session) -> None:
    """Time the committed HEAD through every front, or only `-- SUITE...`. `-- --help` lists them."""
    tool(session, "benchmarks", *session.posargs)


@nox.session
def kills(session: nox.Session) -> None:
    """Kill syncing clones 1,000 times, and send 1,000 messages under kills. HUB_TEST_SEED is the seed."""
    tests = ("tests/features/sync/test_kills.py", "tests/features/peers/exchange/test_exchange.py")
    session.run("scripts/test", *tests, "--all", "-n0", "-s", env={"HUB_TEST_KILLS": "1000"})


@nox.session
def pin(session: nox.Session) -> None:
    """Pin the libraries that hubs install. Add `-- --upgrade` to move them forward."""
    options = ["--universal", "--python-version=3.11", "--no-header", "--no-annotate", "--quiet"]
    tool(
        session,
        "uv",
        "pip",
        "compile",
        "pyproject.toml",
        *options,
        "-o",
        "template/.hub/requirements.txt",
        *session.posargs,
    )


@nox.session
def docs(session: nox.Session) -> None:
    """Write the command, config and check references from the code."""
    session.run(sys.executable, "scripts/references.py")
