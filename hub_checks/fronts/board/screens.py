"""What agents have on their screens. Only a team's members have a pane that the hub knows."""

from hub_checks.flows.teams import dialogs, manifest

from .visit import Visit


def of_members(visit: Visit, addresses: list[str]) -> dict[str, str]:
    if not addresses:
        return {}
    return {
        member.address: dialogs.view(team, member)
        for team in manifest.load_all(visit.hub)
        for member in team.members.values()
        if member.address in addresses
    }
