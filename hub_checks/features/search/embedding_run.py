"""Embedding every passage that has no vector, with a progress bar on a terminal."""

import sys
import time

from tqdm import tqdm

from hub_checks.base import files
from hub_checks.base.hub import Hub

from . import model_loader, vectors


def run(hub: Hub, wait: bool, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    try:
        with files.Lock(hub.local("embed.lock"), wait):
            model = model_loader.load(hub)
            # Again at the end, for notes that changed meanwhile.
            while missing := vectors.list_missing(hub):
                with tqdm(
                    total=len(missing), desc="Embedding", unit=" sections", disable=not sys.stderr.isatty()
                ) as bar:
                    for done in vectors.fill(hub, model, missing):
                        bar.update(done)
                        if time.monotonic() > deadline:
                            return
    except BlockingIOError:
        return  # Another process is at it.
