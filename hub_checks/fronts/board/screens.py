"""What agents have on their screens, and the buttons that answer a dialog there."""

from typing import NamedTuple

from hub_checks.flows.teams import dialogs, manifest, terminals

from .visit import Visit


class Screen(NamedTuple):
    text: str
    fingerprint: str
    choices: dict[str, str]


def of(visit: Visit, addresses: list[str]) -> dict[str, Screen]:
    """Those of teams' members. Only the owner is also shown other sessions', which a person types to."""
    texts = {
        member.address: dialogs.view(team, member)
        for team in manifest.visible(visit.viewer)
        for member in team.members.values()
        if member.address in addresses
    }
    if visit.access.is_owner and (others := [address for address in addresses if address not in texts]):
        found = terminals.find(visit.viewer, others)
        texts |= {address: dialogs.shown(terminal.screen()) for address, terminal in found.items()}
    return {
        address: Screen(text, dialogs.fingerprint(text), dialogs.choices(text))
        for address, text in texts.items()
    }
