import argparse

from hub_checks.base.hub import Hub

from .output import add_json_option, show

EXAMPLE = "bin/hub who"


def configure(parser: argparse.ArgumentParser) -> None:
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    import msgspec

    from hub_checks.adapters.hosts import caller
    from hub_checks.features.peers import mirror, who
    from hub_checks.features.peers.exchange import rounds
    from hub_checks.features.peers.presence import roster

    me = caller.of_command(hub)
    rounds.refresh(hub)
    peers = who.everyone(hub, me.viewer)
    show(args, msgspec.to_builtins(peers), who.describe(hub, peers, me.address))
    return 3 if roster.caveat(hub) and mirror.is_automatic(hub) else 0
