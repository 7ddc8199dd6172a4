"""The Markdown files in roles/, and the assignment that a member is given from one."""

import re
import shlex
from dataclasses import dataclass

from hub_checks.base import defaults, files
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.base.records.teams import Member, Team
from hub_checks.model.notes import markdown
from hub_checks.model.notes.masking import read_note
from hub_checks.model.notes.privacy import Viewer

from . import troubles
from .manifest import LEAD

DIRECTORY = "roles"
NAME = re.compile(r"[a-z][a-z0-9-]{0,29}")
RESTARTED = (
    "You were restarted. See what is already done with `git log`, `git status` and `{hub} inbox --all`."
)


@dataclass
class Role:
    text: str
    needs_order: bool
    host: str
    model: str
    effort: str


def load(hub: Hub, name: str) -> Role:
    known = [file[:-3] for file in files.list_names(hub.path(DIRECTORY)) if file.endswith(".md")]
    if name not in known or not NAME.fullmatch(name):
        raise UsageError(
            f"there is no role {name[:40]}; {DIRECTORY}/ has {', '.join(filter(NAME.fullmatch, known))}"
        )
    fields, body = markdown.split_front_matter(read_note(Viewer.of_owner(hub), f"{DIRECTORY}/{name}.md"))
    needs_order, host, model, effort = (
        str(fields.get(key, "")) for key in ("needs_order", "host", "model", "effort")
    )
    if effort not in ("", *defaults.EFFORTS):
        raise UsageError(f"the effort in {DIRECTORY}/{name}.md must be one of {', '.join(defaults.EFFORTS)}")
    return Role(body.strip(), needs_order.lower() in ("true", "yes", "on"), host, model, effort)


def assignment(hub: Hub, team: Team, member: Member) -> str:
    values = {
        "{hub}": hub.command("hub"),
        "{folder}": shlex.quote(team.folder),
        "{repo}": shlex.quote(team.repo_name),
        "{order}": member.order or "ID",
    }

    def filled(text: str) -> str:
        return re.sub("|".join(map(re.escape, values)), lambda match: values[match[0]], text)

    parts = [
        f"# Your assignment\n\nYou are {member.address}, {member.role} in team {team.id} of {team.folder}.",
        f"Your worktree is {member.worktree}, on the branch {member.branch}. Work lands on {team.branch}.",
        member.order and f"Your order is {member.order}.",
        member.name == LEAD and f"## The team's task\n\n{team.task}",
        member.task and f"## From the orchestrator\n\n{member.task}",
        member.handoff and f"## Handoff from the agent that you replace\n\n{member.handoff}",
        member.launched and not member.is_handing_off and filled(RESTARTED),
        member.trouble and f"What stopped your last run: {troubles.POLICIES[member.trouble.cause].wording}.",
        not team.is_solo and f"## Your role\n\n{filled(load(hub, member.role).text)}",
    ]
    return "\n\n".join(part for part in parts if isinstance(part, str) and part)
