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
    b""".pyc .pyo .o .obj .a .so .dylib .dll .exe .class .jar .whl .wasm .log .pid .swp .tmp .coverage
    .tsbuildinfo .eslintcache .DS_Store""".split()
)


def is_folder(path: bytes) -> bool:
    name = os.path.basename(path)
    if name in FOLDERS or name.endswith(FOLDER_ENDINGS):
        return True
    return any(os.path.lexists(b"%s/%s" % (path, mark)) for mark in MARKS)


def holds(path: bytes, below: bytes) -> bool:
    """Whether the path can be rebuilt, or is in such a folder under `below`."""
    if path.endswith(FILE_ENDINGS) and not os.path.isdir(path):
        return True
    while len(path) > len(below):
        if os.path.isdir(path) and is_folder(path):
            return True
        path = os.path.dirname(path)
    return False
