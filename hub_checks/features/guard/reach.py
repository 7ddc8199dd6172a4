"""How far a program reaches. One that is not listed here is taken to reach a service."""

from __future__ import annotations

from hub_checks.adapters import hosts

from .verbs import names

# They change nothing but the files that their output is sent to.
READERS = names(
    """[ [[ : ack ag awk base64 basename bat cat cd cmp column comm cut date df diff dig dirname dmesg du echo
    egrep exit export false fd fgrep file find free getent grep head hexdump host hostname id journalctl jq
    less ls lsblk lsof man md5sum more netstat nl nproc nslookup od paste pgrep ping popd printenv printf ps
    pushd pwd read readlink realpath rg seq set sha256sum shasum sleep sort ss stat strings tac tail test
    tldr top tr tree true type uname uniq uptime vmstat wc whereis which who whoami xxd yq zcat zgrep"""
)
# Their arguments are files, patterns and names on this machine, whatever the words.
LOCAL = (
    READERS
    | names(
        """alias bzip2 chgrp chmod chown clear code cp dd declare emacs envsubst ffmpeg git gunzip gzip
        install kill killall ln local magick mkdir mktemp mv nano nvim open pandoc patch pbcopy pkill reset
        rimraf rm rmdir say screen sed shred source . sponge tar tee tmux touch trash truncate
        unlink unset unzip vi vim rsync scp xz zip zstd
        apk apt apt-get asdf brew conda corepack dnf dpkg flatpak fnm mamba micromamba nix nvm pacman pip pip3
        pipenv pipx pyenv rbenv rustup sdk snap volta yum zypper
        astro autoflake bazel biome black cc ccache clang cmake convert coverage ctest cypress esbuild
        eslint expo flake8 flutter g++ gcc git-lfs go gofmt golangci-lint gotestsum hugo husky javac jest
        jupyter lefthook lerna meson mocha mypy next ninja nox nuxt phpunit playwright pod pre-commit
        prettier pylint pyright pytest react-native rspec rubocop ruff rustc shadcn shellcheck sqlfluff
        tailwindcss terser tox tsc unittest vite vitest watchman webpack xcodebuild cabal stack storybook
        adb dart defaults direnv jj launchctl ollama pm2 simctl ssh-add ssh-keygen xattr
        mongodump mysqldump pg_dump pg_dumpall
        hub hub_checks brain journal remember remind state"""
    )
    | frozenset(hosts.NAME_BY_PROGRAM)
)
# They manage what is installed here. Only these subcommands of theirs reach a registry.
PACKAGERS = names("npm pnpm yarn bun deno cargo gem bundle composer uv poetry pdm hatch mise dotnet")
OF_A_REGISTRY = names("unpublish yank owner token access dist-tag team org nuget")
# Each word that they are given is a task of the project's own.
TASK_RUNNERS = names(
    "make gmake just task rake mix invoke inv fab gradle gradlew mvn mvnw sbt nx turbo gulp grunt poe mage"
)
CONTAINERS = names("docker docker-compose podman podman-compose nerdctl finch")
CLUSTERS = names("kubectl oc k kubecolor")
CLOUDS = names("aws az gcloud")
# All that they act on is at stake, so their `down` or `clean` needs no noun.
SERVICES = CLOUDS | names(
    """heroku railway fly flyctl vercel netlify firebase wrangler doctl azd pulumi tilt vault stripe
    flyway liquibase alembic goose dbmate sqitch atlas diesel sqlx zfs"""
)
# What each does to its own settings, or to what comes back by itself.
HARMLESS_FORMS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(CLUSTERS, ("config|krew|rollout", "delete pod|pods|po|pod/*|job|jobs|job/*")),
    "helm": ("repo",),
    "gcloud": ("config|components|auth",),
    "az": ("config|extension|cache", "account clear"),
    "gh": ("config|run cancel|clear-cache",),
    **dict.fromkeys(("rails", "ng"), ("destroy|d",)),
    "swift": ("package|build",),
    "systemctl": ("reset-failed|disable|clean|revert|cancel",),
    **dict.fromkeys(("kind", "k3d", "minikube"), ("",)),
}
DATABASES = names(
    """psql pgcli mysql mycli mariadb mysqlsh sqlite3 sqlite litecli duckdb sqlcmd sqlplus isql usql snowsql
    cqlsh cockroach clickhouse clickhouse-client trino presto beeline spark-sql cypher-shell influx mongo
    mongosh redis-cli valkey-cli keydb-cli"""
)
# Each line that they are fed is a command, with its verb first.
CONSOLES = names("redis-cli valkey-cli keydb-cli nc ncat socat telnet sftp lftp ftp nsupdate zkCli.sh hbase")
# An application's own console, as in `rails runner` and `manage.py shell`.
APP_CONSOLES = names("runner console shell shell_plus tinker eval")
QUERY_FILES = (".sql", ".cql", ".ddl", ".psql", ".hql", ".cypher", ".sql.gz")
INTERPRETERS = names("python pypy node nodejs tsx ts-node deno bun ruby perl php java")


def is_interpreter(program: str) -> bool:
    return program.rstrip("0123456789.") in INTERPRETERS
