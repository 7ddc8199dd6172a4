"""`--version`. A template commit is what tells one runtime from another."""

import importlib.metadata
import os

from hub_checks.base import config_parser, template_source
from hub_checks.base.hub import ANSWERS, Hub

from . import output


def run_unlisted(hub: Hub, words: list[str]) -> int:
    output.write(of_hub(hub.root))
    return 0


def of_package() -> str:
    source, commit = template_source.own()
    return f"hub {importlib.metadata.version('hub-checks')}, template {commit[:7]} in {source}"


def of_hub(root: str) -> str:
    source, commit = template_source.recorded(config_parser.read_answers(os.path.join(root, ANSWERS)))
    return f"this hub: template {commit} from {source}"
