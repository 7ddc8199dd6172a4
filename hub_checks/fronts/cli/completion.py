import argparse
import os

from hub_checks.base import files

from .catalog import COMMANDS
from .output import write

EXAMPLE = """bin/hub completion fish | source
         eval "$(bin/hub completion bash)\""""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=["bash", "zsh", "fish"])


def run_anywhere(args: argparse.Namespace) -> int:
    script = files.read_text(os.path.join(os.path.dirname(__file__), "shells", f"hub.{args.shell}"))
    write(script.replace("@COMMANDS@", " ".join(COMMANDS)), end="")
    return 0
