"""What each tool acts on when a command does not say: its option first, then a variable, then its files."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase

from hub_checks.base import files, quick_json
from hub_checks.base import quick_re as re

from .. import carriers
from ..command import Command, after_options
from .settings import Settings, json_at, json_text, nearest, section, text_of

# A value, and the kind of thing that it names.
Target = tuple[str, str]

EVERY = "*"
KUBE_FIELD = r"""(?<![\w-])["']?(name|cluster|namespace|server)["']?: +["']?([^\s"',{}]+)"""
KUBE_SWITCHES = (
    "kubectl config use-context", "kubectl config use", "k config use-context", "oc config use-context",
    "kubectx", "kubectl ctx", "aws eks update-kubeconfig", "gcloud clusters get-credentials",
    "az aks get-credentials",
)  # fmt: skip
MOST_INCLUDES = 50


def kube(settings: Settings) -> list[Target]:
    command = settings.command
    listed = command.value("--kubeconfig") or settings.variable("KUBECONFIG") or "~/.kube/config"
    paths = [command.path(os.path.expanduser(path)) for path in listed.split(":") if path]
    texts = [text_of(path) for path in paths]
    # Of several files, the first to set a value wins.
    current = re.search(r"""(?m)^[ \t{]*"?current-context"?: *["']?([^\s"',#]+)""", "\n".join(texts))
    name = (
        command.value("--context", "--kube-context")
        or (command.program == "helm" and settings.variable("HELM_KUBECONTEXT"))
        or settings.switched(*KUBE_SWITCHES)
        or (current[1] if current else "")
    )
    context = _kube_entry(texts, "contexts", name)
    cluster = context.get("cluster", "")
    found = [(name, "context"), (cluster, "context"), *((path, "") for path in paths)]
    found.append((_kube_entry(texts, "clusters", cluster).get("server", ""), "host"))
    if name.startswith("gke_"):
        found += [(name.split("_")[1], "project"), (name.split("_")[-1], "context")]
    return found + [(namespace, "namespace") for namespace in _namespaces(settings, context)]


def _namespaces(settings: Settings, context: dict[str, str]) -> list[str]:
    command = settings.command
    if command.has("--all-namespaces", "-A"):
        return [EVERY]
    joined = (word[2:] for word in command.args if word[:2] == "-n" and word[2:3].isalnum())
    if given := command.value("-n", "--namespace") or next(joined, ""):
        return [given]
    manifests = [command.stdin, *map(text_of, command.paths(command.value("-f", "--filename")))]
    written = re.findall(r"""(?m)^  namespace: *["']?([\w-]+)""", "\n".join(manifests))
    changed = [step.value("--namespace") for step in settings.earlier if "set-context" in step.args]
    return written or [
        (command.program == "helm" and settings.variable("HELM_NAMESPACE"))
        or "".join(changed[-1:])
        or settings.switched("kubens", "kubectl ns", "oc project")
        or context.get("namespace", "default")
    ]


def _kube_entry(texts: list[str], title: str, name: str) -> dict[str, str]:
    """The fields of a named item of a kubeconfig's list. A YAML library would triple the hook's time."""
    for text in texts:
        if text.lstrip().startswith("{"):
            try:
                items = [
                    quick_json.dumps(item).replace('":"', '": "') for item in quick_json.loads(text)[title]
                ]
            except (ValueError, KeyError, TypeError):
                continue
        else:
            block = "".join(re.findall(rf"(?ms)^{title}:(.*?)(?=^\w|\Z)", text))
            dash = re.search(r"\n *- ", block)
            items = block.split(dash[0]) if dash else [block]
        for item in items:
            # An extension has a name of its own.
            if ("name", name) in (fields := re.findall(KUBE_FIELD, item)):
                return dict(fields)
    return {}


def aws(settings: Settings) -> list[Target]:
    given = settings.command.value("--profile", "--aws-profile")
    profiles = (
        [given] if given else [settings.variable(name) for name in ("AWS_PROFILE", "AWS_DEFAULT_PROFILE")]
    )
    # Keys in the environment, as aws-vault puts them there, take the default profile's place.
    has_keys = settings.variable("AWS_ACCESS_KEY_ID") or any(
        s.program == "aws-vault" for s in settings.earlier
    )
    if not any(profiles):
        profiles = [settings.variable("AWS_VAULT") if has_keys else "default"]
    found = []
    for profile in filter(None, profiles):
        keys = section(settings.place("AWS_CONFIG_FILE", "~/.aws/config"), f"profile {profile}", profile)
        found += [
            (value, "profile")
            for value in (profile, keys.get("sso_account_id"), keys.get("role_arn"))
            if value
        ]
    return found


def gcloud(settings: Settings) -> list[Target]:
    folder = settings.place("CLOUDSDK_CONFIG", "~/.config/gcloud")
    if project := settings.command.value("--project", "--project_id") or settings.variable(
        "CLOUDSDK_CORE_PROJECT"
    ):
        return [(project, "project")]
    name = settings.command.value("--configuration") or settings.variable("CLOUDSDK_ACTIVE_CONFIG_NAME")
    if not name and (
        project := settings.switched("gcloud config set project", "gcloud config set core/project")
    ):
        return [(project, "project")]
    name = (
        name
        or settings.switched("gcloud configurations activate")
        or text_of(f"{folder}/active_config").strip()
    )
    keys = section(f"{folder}/configurations/config_{name or 'default'}", "core")
    return [(name, "project"), (keys.get("project", ""), "project")]


def azure(settings: Settings) -> list[Target]:
    folder = settings.place("AZURE_CONFIG_DIR", "~/.azure")
    given = settings.command.value("--subscription") or settings.switched("az account set")
    found = [(given, "subscription")]
    listed = json_at(f"{folder}/azureProfile.json", "subscriptions")
    for entry in listed if isinstance(listed, list) else []:
        names = [str(entry.get(key, "")).lower() for key in ("name", "id")] if isinstance(entry, dict) else []
        if names and (given.lower() in names if given else entry.get("isDefault")):
            found += [(name, "subscription") for name in names]
    if not settings.command.value("-g", "--resource-group"):
        found.append((section(f"{folder}/config", "defaults").get("group", ""), "group"))
    return found


def terraform(settings: Settings) -> list[Target]:
    command = settings.command
    folder = os.path.normpath(command.path(command.value("-chdir", "--working-dir")))
    workspace = (
        settings.variable("TF_WORKSPACE")
        or settings.switched(*(f"{command.program} workspace {verb}" for verb in ("select", "new")))
        or text_of(
            os.path.join(folder, settings.variable("TF_DATA_DIR") or ".terraform", "environment")
        ).strip()
    )
    found = [(workspace or "default", "workspace"), (os.path.basename(folder), "")]
    # Its providers sign in as their clouds' own tools do.
    providers = text_of(f"{folder}/.terraform.lock.hcl")
    if '/aws"' in providers or settings.variable("AWS_PROFILE"):
        found += aws(settings)
    if project := settings.variable("GOOGLE_PROJECT", "GOOGLE_CLOUD_PROJECT"):
        found.append((project, "project"))
    if subscription := settings.variable("ARM_SUBSCRIPTION_ID"):
        return [*found, (subscription, "subscription")]
    return found + (azure(settings) if '/azurerm"' in providers else [])


def docker(settings: Settings) -> list[Target]:
    command, folder = settings.command, settings.place("DOCKER_CONFIG", "~/.docker")
    rest = after_options(command.args, "-c --context -H --host --config -l --log-level")
    own = Command(command.words[: len(command.words) - len(rest)], command.cwd)
    name, host = own.value("-c", "--context"), own.value("-H", "--host") or settings.variable("DOCKER_HOST")
    if name or not host:
        name = name or settings.variable("DOCKER_CONTEXT") or settings.switched("docker context use")
        name = name or json_text(f"{folder}/config.json", "currentContext")
        metas = (
            f"{folder}/contexts/meta/{digest}/meta.json"
            for digest in files.list_names(f"{folder}/contexts/meta")
        )
        host = "".join(
            json_text(meta, "Endpoints", "docker", "Host")
            for meta in metas
            if json_text(meta, "Name") == name
        )
    return [(name, "context"), (host, "host"), *aliases(host.removeprefix("ssh://"))]


def pulumi(settings: Settings) -> list[Target]:
    command = settings.command
    if (
        stack := command.value("-s", "--stack")
        or settings.variable("PULUMI_STACK")
        or settings.switched("pulumi stack select")
    ):
        return [(stack, "workspace")]
    project = nearest(os.path.normpath(command.path(command.value("-C", "--cwd"))), "Pulumi.yaml")
    name = "".join(re.findall(r"""(?m)^name: *["']?([\w.-]+)""", text_of(project))[:1])
    folder = f"{settings.place('PULUMI_HOME', '~/.pulumi')}/workspaces"
    # Each checkout of a project has a file, and any of them may be this one's.
    own = [file for file in files.list_names(folder) if file.rsplit("-", 2)[0] == name]
    return [(json_text(f"{folder}/{file}", "stack"), "workspace") for file in own]


def linked(settings: Settings) -> list[Target]:
    """The app or project that a checkout is linked to."""
    command, cwd = settings.command, settings.command.cwd
    given = command.value("-a", "--app", "--project", "-P", "--project-ref")
    if command.program == "firebase":
        alias = given or settings.switched("firebase use") or "default"
        return [(json_text(nearest(cwd, ".firebaserc"), "projects", alias) or alias, "project")]
    if command.program == "supabase":
        is_linked = command.has("--linked") or not {"push", "deploy", "secrets", "repair"}.isdisjoint(
            command.args
        )
        project = (
            settings.switched("supabase link") or text_of(nearest(cwd, "supabase/.temp/project-ref")).strip()
        )
        return [
            (given or (project if is_linked and not command.has("--local", "--db-url") else ""), "project")
        ]
    if given := given or settings.variable("HEROKU_APP" if command.program == "heroku" else "FLY_APP"):
        return [(given, "app")]
    if command.program == "heroku":
        return [(url, "app") for url in remote_urls(cwd, command.value("-r", "--remote") or "heroku")]
    text = text_of(command.path(command.value("-c", "--config") or "fly.toml"))
    return [(app, "app") for app in re.findall(r"""(?m)^app *= *["']([\w-]+)""", text)]


def remote_urls(cwd: str, remote: str) -> list[str]:
    keys = section(nearest(cwd, ".git/config"), f'remote "{remote}"')
    return [keys[key] for key in ("url", "pushurl") if key in keys]


def ssh(settings: Settings) -> list[Target]:
    command = settings.command
    if command.program in ("scp", "rsync"):
        places = [word for word in command.args if re.match(r"[^-/:=][^/:=]*:", word)][-1:]
    else:
        places = after_options(command.args, carriers.SSH_VALUED)[:1]
    places += re.findall(r"(?i)(?:^| |-o)hostname[= ](\S+)", " ".join(command.args))
    config = command.path(command.value("-F")) if command.value("-F") else ""
    return [target for place in places for target in ((place, "host"), *aliases(place, config))]


def aliases(destination: str, config: str = "") -> list[Target]:
    """The other names that ssh's config has for a machine: its address, and every alias of that."""
    name = destination.removeprefix("ssh://").rpartition("@")[2].partition(":")[0].lower()
    blocks, patterns, includes = list[tuple[list[str], str]](), ["*"], 0
    lines = text_of(config or os.path.expanduser("~/.ssh/config")).split("\n")[::-1] if name else []
    while lines:
        key, *values = lines.pop().replace("=", " ").replace('"', "").split() or [""]
        if key.lower() in ("host", "match"):
            patterns = [value.lower() for value in values]
        elif key.lower() == "hostname" and values:
            blocks.append((patterns, values[0].lower()))
        elif key.lower() == "include" and (includes := includes + 1) < MOST_INCLUDES:
            here = Command([], os.path.expanduser("~/.ssh"))
            paths = [path for value in values for path in sorted(here.paths(os.path.expanduser(value)))]
            lines += "\n".join(map(text_of, paths)).split("\n")[::-1]
    fitting = (host for patterns, host in blocks if any(fnmatchcase(name, pattern) for pattern in patterns))
    address = next(fitting, name).replace("%h", name)
    others = [alias for patterns, host in blocks if host == address for alias in patterns if "*" not in alias]
    return [(other, "host") for other in (address, *others)]


READERS = {
    reader.__name__: reader for reader in (kube, aws, gcloud, azure, terraform, docker, pulumi, linked, ssh)
}
