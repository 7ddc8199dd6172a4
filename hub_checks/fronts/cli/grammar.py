"""What a parser takes, for completion and the reference. argparse has no public way to tell."""

import argparse


def arguments(parser: argparse.ArgumentParser) -> list[argparse.Action]:
    """The arguments that --help shows, without the subcommands."""
    return [
        action
        for action in parser._actions
        if action.help != argparse.SUPPRESS and not isinstance(action, argparse._SubParsersAction)
    ]


def subcommands(parser: argparse.ArgumentParser) -> dict[str, tuple[str, argparse.ArgumentParser]]:
    """Each one's summary and parser. One with no summary is not for people."""
    return {
        listed.dest: (listed.help or "", action.choices[listed.dest])
        for action in parser._actions
        if isinstance(action, argparse._SubParsersAction)
        for listed in action._choices_actions
    }
