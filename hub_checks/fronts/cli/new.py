import argparse

from hub_checks.adapters.walls import checkouts
from hub_checks.base.hub import Hub
from hub_checks.flows.creating import existing
from hub_checks.model.notes import access, new_repos, scaffold
from hub_checks.model.notes.access import Repo

from .connect_offer import offer
from .output import add_json_option, aside, show

EXAMPLE = "bin/new projects/billing --repo ~/code/billing"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", help="projects/NAME or ops/NAME; files that exist are kept")
    parser.add_argument(
        "--repo",
        action="append",
        default=[],
        help="a checkout's path, OWNER/NAME[=CHECKOUT] or a git URL, to list and take in; repeatable",
    )
    parser.add_argument("--private", action="store_true", help="leave it out of other folders' sessions")
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    folder, rows = args.folder.removeprefix("./").rstrip("/"), [new_repos.row(repo) for repo in args.repo]
    written = scaffold.create(hub, folder, args.private)
    outcomes = {path: "created" if is_new else "kept" for path, is_new in written.items()}
    # With a repo to add, the files that were there are beside the point.
    outcomes = {path: outcome for path, outcome in outcomes.items() if written[path] or not rows}
    repos = []
    for name, checkout in rows:
        repo, is_new = new_repos.add(hub, folder, name, checkout)
        outcomes[repo.name] = "added" if is_new else "kept"
        repos.append((folder, repo))
        if path := access.checkout(hub, repo):
            checkouts.confirm(hub, folder, path)
    show(args, outcomes, "\n".join(f"{outcome:<8}{path}" for path, outcome in outcomes.items()))
    for line in existing.take_in(hub, repos):
        aside(line)
    offer(hub, repos, may_ask=not args.json)
    return 0


def fill_notes(hub: Hub, folder: str, repo: Repo) -> None:
    """For a repo that `work` has just cloned."""
    for line in existing.unfailing(existing.notes(hub, [(folder, repo)])):
        aside(line)
