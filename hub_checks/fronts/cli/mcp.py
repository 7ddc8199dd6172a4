import argparse

from pydantic import BaseModel

from hub_checks.base.hub import Hub

EXAMPLE = "bin/hub mcp   # as the command of a stdio server in an MCP client"


def configure(parser: argparse.ArgumentParser) -> None:
    """Add nothing, since this command takes no options."""


def run(hub: Hub, args: argparse.Namespace) -> int:
    # The SDK defines hundreds of models, of which we use a few. Building them all is a third of the start.
    BaseModel.model_config["defer_build"] = True
    from hub_checks.fronts.mcp.server import serve

    serve(hub.root)
