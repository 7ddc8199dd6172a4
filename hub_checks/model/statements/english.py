"""The English words that shape a statement. In another language, only numbers and dates are compared."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _named(text: str) -> dict[str, str]:
    """Each word of a group, and the group's first word."""
    return {word: group.split()[0] for group in text.split(",") for word in group.split()}


FILLERS = _words(
    """a an the our my their its his her this that these those we i you they it he she there all any each
    every some also just still now currently already today recently again always usually please note
    actually about around roughly approximately both be been being do does did will would should must shall
    may might can could get gets got and or as up down than then very s anymore back over out when if
    trying want kinda gonna help make sure how what"""
)
NEGATIONS = _words("not no never cannot without nobody neither nor avoid stopped dropped removed unable")
PREPOSITIONS = _words("in on at for of to by with from per via under into through inside within against")
# After these comes what a statement is limited to, unless it is the statement's value.
LIMITS = _words("for per during before after unless except")
COPULAS = _words("is are was were am = :")
# Verbs that say little, so that one may stand for another.
LIGHT_VERBS = COPULAS | _words(
    """has have had run runs running ran use uses using used need needs needed require requires required
    happen happens live lives set sits stands equals go goes keep keeps kept pinned hosted located based
    stored store stores listen listens listening defaults"""
)
CHANGES = _words(
    """moved switched migrated changed upgraded downgraded renamed raised lowered increased decreased reduced
    bumped slipped postponed rescheduled extended updated adjusted replaced replaces grew improved scaled
    became shortened relocated ported rewritten"""
)
# Whoever does these is the fact's value: "Dana owns billing".
ROLES = _named("own owns owned owner, lead leads led, maintain maintains maintained maintainer")
VERBS = _words(
    """allows allow supports support returns return means takes take took lasted lasts fixed fixes reads
    writes pays pay prefers prefer ends starts expires costs contains includes depends sends accepts serves
    holds points expire take allow support can cannot must should will does do did"""
)
# A thing has one of what follows these, so another name is a change. It may support or need many.
ONE_AT_A_TIME = COPULAS | _words(
    """run runs running hosted stored live lives located based built written deployed go goes kept prefers
    prefer named called managed served handled billed pay pays points defaults set signed assigned sent"""
)
MANY_AT_A_TIME = _words("support supports supported accept accepts tested tried compatible also too")
# "Postgres 14 is used" says the same as "we use Postgres 14".
IN_USE = _words("used pinned installed required running runs deployed needed use")
FREQUENCIES = {"hourly": "hour", "daily": "day", "nightly": "day", "weekly": "week", "monthly": "month"}
# A plain word after "is" is a value only for such a subject: a branch is main, but tests are slow and flaky.
ATTRIBUTES = _words(
    """branch name region owner lead contact provider host format language currency timezone zone engine level
    mode channel default manager framework database namespace bucket vendor tool editor theme strategy"""
)
# A number after these says which one is meant.
LABELS = _words("ticket issue pr mr bug error step phase sprint adr rfc incident order invoice chapter item")
# Before a colon these say what kind of note follows, and not what it is about.
HEADINGS = _words(
    """decision decided note example gotcha tip todo rule warning lesson fact update important reminder
    context problem fix cause result summary preference feedback convention caveat"""
)
GENERIC = _words(
    "version cluster service app application system project server database instance number main"
)
SYNONYMS = _named(
    """production prod, staging stage, development dev, database db, postgres postgresql pg, kubernetes k8s,
    repo repository, config configuration, docs documentation, minimum min, maximum max, node nodejs node.js,
    month monthly, week weekly, day daily, year yearly annual annually, night nightly, hour hourly"""
)
ENVIRONMENTS = _words("production staging development qa sandbox preview local locally demo uat canary test")
# Each stands for "not" and the other word.
OPPOSITES = {
    "disabled": "enabled", "disable": "enable", "off": "enabled", "private": "public",
    "forbidden": "allowed", "banned": "allowed", "false": "true", "closed": "open", "unsafe": "safe",
    "unsupported": "supported", "inactive": "active", "unencrypted": "encrypted", "manual": "automatic",
    "manually": "automatic", "unavailable": "available", "optional": "mandatory",
}  # fmt: skip
NUMBERS = _named(
    """0 zero, 1 one once single, 2 two twice, 3 three, 4 four, 5 five, 6 six, 7 seven, 8 eight, 9 nine,
    10 ten, 11 eleven, 12 twelve, 15 fifteen, 20 twenty, 30 thirty, 60 sixty"""
)
WEEKDAYS = _words("monday tuesday wednesday thursday friday saturday sunday")
MONTHS = _named(
    """january jan, february feb, march mar, april apr, may, june jun, july jul, august aug,
    september sep sept, october oct, november nov, december dec"""
)
# Each unit's kind of amount, and its size in that kind's smallest unit.
UNITS = {
    word: (kind, size)
    for kind, size, words in (
        ("duration", 1, "ms millisecond milliseconds"),
        ("duration", 1000, "s sec secs second seconds"),
        ("duration", 60_000, "min mins minute minutes"),
        ("duration", 3_600_000, "h hr hrs hour hours"),
        ("duration", 86_400_000, "d day days"),
        ("duration", 604_800_000, "week weeks"),
        ("duration", 2_592_000_000, "month months"),
        ("duration", 31_104_000_000, "year years"),
        ("size", 1, "kb kib"),
        ("size", 2**10, "mb mib mi"),
        ("size", 2**20, "gb gib gi"),
        ("size", 2**30, "tb tib"),
        ("share", 1, "% percent"),
        ("money", 1, "$ € £ dollars euros usd eur gbp"),
    )
    for word in words.split()
}


_IDLE = FILLERS | NEGATIONS | PREPOSITIONS | LIGHT_VERBS | CHANGES | {"longer"}


def is_idle(word: str) -> bool:
    """Whether a word says nothing of what a statement is about."""
    return word in _IDLE


def stem(word: str) -> str:
    """The word without its ending. The stemmer that search uses is too slow to import in a hook."""
    word = ROLES.get(word) or SYNONYMS.get(word) or SYNONYMS.get(word.removesuffix("s"), word)
    if not word.isalpha():
        return word
    for ending in ("ies", "ied", "ing", "ed", "es", "s", "ally", "e", "y"):
        if word.endswith(ending) and len(word) > len(ending) + 2 and not word.endswith("ss"):
            word = word.removesuffix(ending).removesuffix("e").removesuffix("y")
            break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word
