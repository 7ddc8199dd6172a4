"""The cheap test of whether a line may reach production. `rule` finds nothing on a line that fails it."""

from __future__ import annotations

import os

from hub_checks.model.notes import access

from ..command import Command
from ..situation import Situation

# The programs that act on whatever a file or a variable has made current, by whose settings they read.
TOOLS = {
    "kube": "kubectl oc k kubecolor helm helmfile flux skaffold istioctl linkerd velero kapp tilt",
    "aws": "aws sam cdk eksctl serverless sls eb s3cmd s5cmd",
    "gcloud": "gcloud gsutil bq",
    "azure": "az azd",
    "terraform": "terraform tofu terragrunt",
    "docker": "docker docker-compose",
    "pulumi": "pulumi",
    "linked": "fly flyctl heroku supabase firebase",
    "ssh": "ssh autossh mosh scp sftp rsync",
}
TOOL_OF = {program: tool for tool, programs in TOOLS.items() for program in programs.split()}
# A task or a script with one of these in its words acts on the database or the cloud that is set up for it.
MIGRATING = (
    "migrat",
    "seed",
    "db:",
    "prisma",
    "drizzle",
    "alembic",
    "flyway",
    "liquibase",
    "dbmate",
    "goose",
)
SHIPPING = ("deploy", "rollout", "provision")
# With these, the target is in a file or in a remote's URL.
INDIRECT = ("source ", "; . ", "env", "push", "remote", "kubeconfig", "aws_profile", access.FILE.lower())
# The variables of a database's clients, which are not named after the program.
PREFIXES = {
    "psql": "PG",
    "pgcli": "PG",
    "pg_restore": "PG",
    "dropdb": "PG",
    "createdb": "PG",
    "mariadb": "MYSQL",
}


def may_reach(situation: Situation, text: str, programs: set[str]) -> bool:
    """`programs` holds every word of the line that may be one."""
    if not situation.environments:
        return False
    text = f"; {text.lower()}"
    if not programs.isdisjoint(TOOL_OF) or any(word in text for word in (*MIGRATING, *SHIPPING, *INDIRECT)):
        return True
    prefixes = tuple(map(prefix_of, programs))
    text = " ".join([text, *(os.environ[name].lower() for name in os.environ if name.startswith(prefixes))])
    return any(_telling_part(name.text) in text for name in situation.environments if name.is_production)


def task_of(command: Command) -> str:
    """The words that say which task a script runs. Nothing if it tests, generates or is for staging."""
    operands = [word for word in command.operands()[:3] if " " not in word]
    task = " ".join([command.program, *operands]).lower()
    return "" if any(word in task for word in ("test", "generate", "makemigrations", "staging")) else task


def is_aimed_outward(command: Command) -> bool:
    """Whether it is a system's own client, or a task that deploys, migrates or opens a console."""
    is_task = any(
        word in task_of(command) for word in (*MIGRATING, *SHIPPING, "console", "ansible", "workflow")
    )
    return is_task or command.program in (*TOOL_OF, *PREFIXES) or bool(command.carrier)


def prefix_of(program: str) -> str:
    """How a program's own variables start, as in VAULT_ADDR."""
    return PREFIXES.get(program) or f"{program.partition('-')[0].upper()}_"


def _telling_part(name: str) -> str:
    """What any command that names it must hold, though its host, port and database may stand apart."""
    name = name.rpartition("/")[2] if name[0] in "~/" else name.partition("/")[0]
    return max(name.rpartition(":")[2].split("*"), key=len)
