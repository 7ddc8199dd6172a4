"""What tools make again, so that losing it costs no work. In a repo, it counts only where git ignores it."""

import os

FOLDERS = frozenset(
    b"""node_modules bower_components jspm_packages .pnpm-store .yarn .next .nuxt .svelte-kit .angular .turbo
    .parcel-cache .vite .expo .output .docusaurus .cache __pycache__ .tox .nox .eggs .hypothesis venv
    .venv site-packages htmlcov coverage .nyc_output build _build .build dist target obj
    .gradle .dart_tool .stack-work dist-newstyle Pods DerivedData .terraform .terragrunt-cache .serverless
    cdk.out .direnv .bundle _site test-results playwright-report""".split()
)
FOLDER_ENDINGS = (b"_cache", b"-cache", b".egg-info", b".dSYM")
# What marks a cache, a Python environment or a build folder of any name.
MARKS = (b"CACHEDIR.TAG", b"pyvenv.cfg", b"conda-meta", b"CMakeCache.txt")
FILE_ENDINGS = tuple(
    b""".pyc .pyo .o .a .so .dylib .dll .exe .class .jar .whl .wasm .log .pid .swp .tmp .coverage
    .tsbuildinfo .eslintcache .DS_Store""".split()
)


PROGRAM_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
# Where no repo ignores them, these may be anybody's folders, unless one of a build's files is beside them.
PLAIN_WORDS = (b"build", b"coverage", b"dist", b"obj", b"target", b"test-results", b"Pods")
BUILD_FILES = b"""package.json pyproject.toml setup.py Cargo.toml go.mod pom.xml build.gradle build.gradle.kts
    Makefile CMakeLists.txt meson.build Podfile pubspec.yaml Gemfile""".split()


def is_name(name: bytes) -> bool:
    """Whether nothing but tools' output has such a name, or fits such a pattern."""
    return name not in PLAIN_WORDS and (name in FOLDERS or name.endswith((*FOLDER_ENDINGS, *FILE_ENDINGS)))


def is_program(path: bytes) -> bool:
    try:
        with open(path, "rb") as file:
            return file.read(4) in PROGRAM_STARTS
    except OSError:
        return False


def is_folder(path: bytes, is_ignored: bool = True) -> bool:
    parent, name = os.path.split(path)
    if name in PLAIN_WORDS and not is_ignored:
        if any(os.path.exists(os.path.join(parent, file)) for file in BUILD_FILES):
            return True
    elif name in FOLDERS or name.endswith(FOLDER_ENDINGS):
        return True
    return any(os.path.lexists(b"%s/%s" % (path, mark)) for mark in MARKS)


def holds(path: bytes, below: bytes, is_ignored: bool) -> bool:
    """Whether the path can be rebuilt, or is in such a folder under `below`."""
    if path.endswith(FILE_ENDINGS) and not os.path.isdir(path):
        return True
    while len(path) > len(below):
        if os.path.isdir(path) and is_folder(path, is_ignored):
            return True
        path = os.path.dirname(path)
    return False
