"""`--version`. A template commit is what tells one runtime from another."""

import importlib.metadata
import os

from hub_checks.base import template_source
from hub_checks.base.hub import ANSWERS


def of_package() -> str:
    source, commit = template_source.own()
    return f"hub {importlib.metadata.version('hub-checks')}, template {commit[:7]} in {source}"


def of_hub(root: str) -> str:
    from hub_checks.base import config_parser

    source, commit = template_source.recorded(config_parser.read_answers(os.path.join(root, ANSWERS)))
    return f"this hub: template {commit} from {source}"
