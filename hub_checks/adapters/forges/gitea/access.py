"""Who may push to a repo on Gitea, which tells that plainly only to the repo's admins."""

from msgspec import Struct

from ..rest import Refused, Rest
from .shapes import Team, User


class _Permission(Struct):
    permission: str


def can_write(api: Rest, repo: str, login: str) -> bool:
    try:
        found = api.find(f"repos/{repo}/collaborators/{login}/permission", _Permission)
        return found is not None and found.permission in ("write", "admin", "owner")
    except Refused as refusal:
        if refusal.status != 403:
            raise
    # Every writer can be assigned an issue, and so can the members of some teams that only read.
    if login not in [user.login.lower() for user in api.get(f"repos/{repo}/assignees", list[User])]:
        return False
    teams = _teams(api, repo)
    readers = [_is_member(api, team, login) for team in teams if not team.may_push]
    if all(is_member is False for is_member in readers):
        return True
    if any(_is_member(api, team, login) for team in teams if team.may_push):
        return True
    why = f"Gitea does not tell whether {login} may push to {repo}; make your account its admin"
    raise Refused(why, 403)


def _teams(api: Rest, repo: str) -> list[Team]:
    try:
        return api.get(f"repos/{repo}/teams", list[Team])
    except Refused as refusal:
        if refusal.status == 405:  # A user's repo.
            return []
        raise


def _is_member(api: Rest, team: Team, login: str) -> bool | None:
    """None where the account may not see the team's members."""
    try:
        return login in [user.login.lower() for user in api.pages(f"teams/{team.id}/members", User)]
    except Refused:
        return None
