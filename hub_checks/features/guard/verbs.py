"""The words that say what a command does, whichever program it is given to."""

from __future__ import annotations

from hub_checks.base import quick_re as re


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These destroy wherever they stand: also in the name of a task, a script or an option.
ERASING = names("delete destroy drop purge wipe nuke truncate teardown obliterate expunge")
# These destroy in a subcommand's place.
REMOVING = ERASING | names(
    """remove rm rmi rmr rmdir rb del erase terminate prune flush reset uninstall unpublish yank revoke
    deregister unregister undefine undeploy deprovision decommission forget drain evict shred zap trash
    deletion destruction shutdown poweroff reboot unlink abandon retire untag"""
)
# These are as often harmless. They count beside something at stake, or in a service's own client.
UNDOING = names(
    """clean cleanup clear down downgrade rollback undo revert restore disable deactivate cancel unset empty
    expire fresh leave detach disassociate discard suspend overwrite recreate reinit rebuild reimage close
    trim reduce shrink void seal"""
)
STORES = names("db database schema table collection index keyspace dataset bucket volume queue topic")
AT_STAKE = STORES | names(
    """indices data record migrate migration ecto
    sql pg postgres mysql mongo redis storage disk snapshot backup pool lv vg pv cluster stack
    infra instance server node namespace deployment stream offset secret key keychain vault cert
    certificate user group role account customer subscription order tenant org domain dns zone hosting site
    prod production staging live remote swarm flyway liquibase wal binlog invoice payment"""
)
# What is made again at no cost, or put back with one command.
REPLACEABLE = names(
    """cache tmp temp build dist dep dependency dependencies css console debugger comment unused
    plugin extension completion hook alias label assignee reviewer reaction orphan output"""
)
READING = names(
    """get list ls describe show view read cat head tail status info inspect help explain can wait watch find
    grep filter lookup scan plan preview diff validate verify check lint format fmt parse compile history
    version whoami ping top stat stats count exists template render dump export download print"""
)
# What follows these is a name, as in `migration new drop_users`.
MAKING = names("create add new generate gen g make makemigrations revision init install set put edit comment")
# The same, but a cloud also has groups of commands by these names.
READING_OR_GROUP = names("log logs search test tests spec e2e bench docs")
# These are always verbs. Any other may be a noun, as in `template delete` and `record-set delete`.
NEVER_NOUNS = names(
    "get ls describe show read cat help explain can-i wait find grep create add new generate g"
)
# An option with one of these accepts a loss, as --accept-data-loss and --yes-i-really-mean-it do.
LOSING = names("loss destructive really irreversible consequences")
# A method that starts with one of these, and names something at stake, destroys it.
STORE_METHODS = names("delete destroy drop purge terminate truncate flush")
# These carry a file without running it.
COPYING = names("cp copy mv move upload sync rsync scp")
# So is what follows these, as in `functions deploy delete-account`.
STARTING = names("deploy serve invoke trigger start restart enable pub publish emit enqueue subscribe")
# With --force, these replace what is there.
OVERWRITING = names("push sync import replace load unlock")
# Set to 0, an option with one of these ends everything that runs.
SIZING = names("replicas desired")
# Found inside a longer word too, as in ldapdelete.
FUSING = ("delete", "remove", "destroy", "purge")
# In code and in statements, where a quote may be all that parts two words.
STEMS = (*FUSING, *SIZING, *names("drop truncate flush terminate update alter overwrite replace absent"))
PART = r"[A-Z]?[a-z][a-z0-9]*|[A-Z]+(?![a-z])"


def parts(text: str) -> list[str]:
    """The plain words of `db:drop`, `delete-table`, `Remove-Thing`, `deleteVolume` or `dropdb`."""
    return [piece for part in re.findall(PART, text) for piece in _unfused(part.lower())]


def _unfused(part: str) -> tuple[str, ...]:
    for verb in (*FUSING, "drop", "del", "flush", "wipe", "reset", "reduce"):
        if verb in part and part != verb:
            before, _, after = part.partition(verb)
            is_noun = not (before and after) and (before + after == "all" or is_at_stake([before + after]))
            is_noun |= verb in FUSING and not before and len(after) > 3
            if is_noun or (verb in FUSING and not after and before not in ("un", "no", "auto")):
                return (verb, before + after)
    return (part,)


def is_at_stake(words: list[str]) -> bool:
    return any(word.removesuffix("s") in AT_STAKE or word in AT_STAKE for word in words)


def is_replaceable(words: list[str]) -> bool:
    is_named = any(word.removesuffix("s") in REPLACEABLE or word in REPLACEABLE for word in words)
    return is_named and not is_at_stake(words)


def may_destroy(text: str) -> bool:
    """Whether any word of a line could be read as destructive, wherever it stands."""
    small, words = text.lower(), parts(text)
    if any(stem in small for stem in STEMS) or not REMOVING.isdisjoint(words) or not LOSING.isdisjoint(words):
        return True
    return not UNDOING.isdisjoint(words) or ("force" in words and not OVERWRITING.isdisjoint(words))


def names_a_loss(name: str) -> bool:
    """Whether the name of a task, a script or a function says that it destroys."""
    words = parts(name)
    if not words or words[0] in READING | READING_OR_GROUP | MAKING or "test" in words[-2:]:
        return False
    if not ERASING.isdisjoint(words):
        return not is_replaceable(words)
    return not (REMOVING | UNDOING).isdisjoint(words) and is_at_stake(words)
