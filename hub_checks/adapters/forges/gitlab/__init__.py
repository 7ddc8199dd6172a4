"""GitLab, whose merge requests are the hub's pull requests."""

from hub_checks.adapters.system.web import Response
from hub_checks.base.config_schema import Config, Gitlab

from .. import TITLES
from ..protocol import Connection, Forge
from ..rest import Login, Rest
from ..rest_forge import RestForge
from ..servers import Server
from . import glab
from .connection import GitLabConnection


class GitLabForge(RestForge):
    name = "gitlab"
    title = TITLES[name]
    program = "glab"
    public_server = "gitlab.com"
    probe = "api/v4/version"
    nests_owners = True
    routes: tuple[str, ...] = ("-/merge_requests", "merge_requests", "-/issues", "issues", "-/work_items")

    @staticmethod
    def section(values: Config) -> Gitlab:
        return values.gitlab

    def recognizes(self, answer: Response) -> bool:
        is_its_refusal = answer.text.replace(" ", "").strip() == '{"message":"401Unauthorized"}'
        return answer.status == 401 and (is_its_refusal or "X-GitLab-Meta" in answer.headers)

    def program_servers(self) -> list[Server]:
        return glab.signed_in()

    def program_login(self, server: Server) -> Login | None:
        return glab.login(server)

    def program_sign_in(self, server: Server) -> str:
        return f"glab auth login --hostname {server.host}"

    def open(self, server: Server, login: Login, sign_in: str) -> Connection:
        return GitLabConnection(
            Rest(self.title, login, "api/v4", sign_in, {"per_page": 100}), server, self.name
        )


FORGE: Forge = GitLabForge()
