"""Every key of hub.yml, with its type, its default and, for docs/settings.md, its meaning.

A type's description finishes the words "must be".
"""

from typing import Annotated

from msgspec import Meta, Struct, field

from .clock import DAY, HOUR
from .defaults import EFFORTS, IDLE_DAYS, SYNC_SECONDS, TERMINALS, TRANSCRIPT_DAYS, UNDO_DAYS, UNDO_MB


def _one_of(choices: tuple[str, ...]) -> Meta:
    return Meta(pattern=f"^({'|'.join(choices)})?$", description=f"one of {', '.join(choices)}")


PORTS = r"[1-9]\d{0,3}|[1-5]\d{4}|6[0-4]\d{3}|65[0-4]\d\d|655[0-2]\d|6553[0-5]"
CLOCK = r"([01]\d|2[0-3]):[0-5]\d"
Word = Annotated[str, Meta(pattern=r"^([^\s-]\S*)?\Z", description="one word")]
Slug = Annotated[str, Meta(pattern=r"^[a-z0-9][a-z0-9-]*\Z", description="made of a-z, 0-9 and -")]
Url = Annotated[str, Meta(pattern=r"^(https?://\S+)?\Z", description="an http:// or https:// address")]
Days = Annotated[int, Meta(ge=0, le=36_500, description="a whole number of days")]
Port = Annotated[int, Meta(ge=1, le=65_535, description="a port, from 1 to 65535")]
Time = Annotated[str, Meta(pattern=r"^([01]?\d|2[0-3]):[0-5]\d\Z", description="a time such as 08:00")]
Seconds = Annotated[int, Meta(ge=1, le=HOUR, description="from 1 to 3600 seconds")]
Variable = Annotated[str, Meta(pattern=r"(?a)^[A-Za-z_]\w*\Z", description="the name of a variable")]
Hours = Annotated[str, Meta(pattern=rf"^{CLOCK}-({CLOCK}|24:00)\Z", description="hours such as 08:00-18:00")]
Weekday = Annotated[str, Meta(pattern=r"^(mon|tue|wed|thu|fri|sat|sun)\Z", description="a day such as mon")]
Channel = Annotated[str, Meta(pattern=r"^[CDG][A-Z0-9]{2,20}\Z", description="a Slack channel's id")]
Member = Annotated[str, Meta(pattern=r"^([UW][A-Z0-9]{2,20})?\Z", description="a Slack member's id")]
Destination = Annotated[
    str, Meta(pattern=rf"(?a)^(\w[\w.-]*@)?\w[\w.-]*(:({PORTS}))?\Z", description="[USER@]HOST[:PORT]")
]
Dollars = Annotated[float, Meta(ge=0, le=1e9, description="a plain number of US dollars, such as 12.50")]
FullPath = Annotated[
    str, Meta(pattern=r"^(~/|/|~\Z)[^\x00\n]*\Z", description="a path that starts with / or ~/")
]
Effort = Annotated[str, _one_of(EFFORTS)]
Terminal = Annotated[str, _one_of(TERMINALS)]


class Agent(Struct):
    host: Slug = "claude"
    """The [host](hosts.md) that `bin/work` starts"""
    command: str = "claude"
    """Claude Code or a wrapper, with any arguments"""
    config_dir: str = ""
    """Its `CLAUDE_CONFIG_DIR`. If empty, setup reads that line of the wrapper without running it"""
    model: Word = ""
    """For Claude Code under `bin/work`"""
    effort: Effort = ""
    """For Claude Code under `bin/work`"""
    agent_model: Word = "sonnet"
    """For new folder agents, and specialists that name no model"""
    remote_control: bool = True
    """Starts sessions with Remote Control, named after the folder"""
    terminal: Terminal = "auto"
    """Where `bin/work` opens a session"""


class Identity(Struct):
    git_name: str = ""
    """The author and committer, in place of git's own"""
    git_email: Word = ""
    """Their address"""
    gh_config_dir: str = ""
    """A separate `gh` login. Inherited tokens, such as `GH_TOKEN`, are then unset"""
    gh_account: Word = ""
    """Cloning is refused, and the doctor fails, when `gh` is signed in as another"""


class Code(Struct):
    owner: Word = ""
    """The GitHub owner of bare repo names"""
    dir: str = "~/Project"
    """Where `bin/work` clones"""
    repos: list[Word] = []
    """Repos for the doctor, beyond the Code tables'"""


class Remote(Struct):
    host: Word = ""
    """The box that `bin/remote` reaches over SSH"""
    user: Word = ""
    """The login there"""
    port: Port | None = None
    """If empty, your ssh config's, or 22"""
    key: str = ""
    """The path of its SSH key"""
    dir: str = ""
    """The directory that commands run in there"""


class Sync(Struct):
    auto: bool = True
    """[Sync](sync.md) at a session's end and on the schedule, and exchange in the background"""
    timeout: Seconds = SYNC_SECONDS
    """The wait for a fetch, or for a step of the exchange. Sync's push gets four times that"""


class Briefing(Struct):
    time: Time = "08:00"
    """When the [briefing](briefing.md) is written, Monday to Friday"""
    model: Word = "haiku"
    """The model that writes it"""
    focus: str = ""
    """What it should put first"""
    timeout: Seconds = 300
    """The model's time limit"""
    max_cost: Annotated[float, Meta(ge=0, le=100, description="from 0 to 100 US dollars")] = 0.5
    """The limit for one run; 0 uses no model"""


class Monitors(Struct):
    timeout: Seconds = 300
    """The time limit of each [monitor](monitors.md)"""
    parallel: Annotated[int, Meta(ge=1, le=64, description="from 1 to 64")] = 32
    """How many run at once"""
    online_check: Annotated[str, Meta(pattern=rf"^(\S+:({PORTS}))?\Z", description="HOST:PORT")] = ""
    """Decides whether the machine is online"""


class Orders(Struct):
    timeout: Annotated[int, Meta(ge=1, le=DAY, description="from 1 to 86400 seconds")] = 1800
    """The time limit of each command of an [order](orders.md)"""
    prepare: dict[Word, str] = {}
    """For each repo, the command that makes a fresh copy ready for its tests"""
    full_check: dict[Word, str] = {}
    """For each repo, a command that runs before a landing"""
    pull_requests: list[Word] = []
    """The repos that merge through pull requests"""


class Tickets(Struct):
    label: Annotated[str, Meta(pattern=r"^(\S(.{0,98}\S)?)?\Z", description="a label's name")] = ""
    """Issues with this label [become orders](tickets.md)"""
    repos: list[Word] = []
    """The repos whose issues count, as the Code tables name them"""
    most_rounds: Annotated[int, Meta(ge=0, le=20, description="from 0 to 20")] = 3
    """How often failed checks and review comments go back to an agent, before they come to you"""
    publish: bool = False
    """Lets the standing word cover their draft pull requests, and a link to each on its issue"""
    reviews: bool = False
    """Starts a reviewer for each review that is asked of you in those repos"""


class Teams(Struct):
    most_agents: Annotated[int, Meta(ge=1, le=200, description="from 1 to 200")] = 16
    """Agents awake at once, in all [teams](teams.md)"""
    most_per_team: Annotated[int, Meta(ge=1, le=200, description="from 1 to 200")] = 4
    """Agents awake in one team, its orchestrator included"""
    most_hours: Annotated[float, Meta(gt=0, le=168, description="up to 168 hours")] = 12
    """A team is stopped after that long"""
    most_turns: Annotated[int, Meta(ge=1, le=100_000, description="from 1 to 100000")] = 1000
    """A team is stopped after that many turns of its agents. Each model call of a subagent counts as one"""
    stall_minutes: Annotated[float, Meta(gt=0, le=1440, description="up to 1440 minutes")] = 30
    """An agent is restarted when no tool call of its turn has begun or ended for that long"""
    handoff_percent: Annotated[int, Meta(ge=1, le=100, description="from 1 to 100")] = 70
    """How full an agent's context gets before a fresh agent replaces it"""
    keep_awake: bool = False
    """Keeps the machine from idle sleep while a team runs"""
    machines: dict[Slug, Destination] = {}
    """Your own machines for [`team start --on`](overnight.md), by name"""


class Budgets(Struct):
    team: Dollars | None = None
    """The [most that one team may cost](budgets.md)"""
    order: Dollars | None = None
    """The most that the work on one order may cost"""
    night: Dollars | None = None
    """The most that unattended agents may cost from one noon to the next"""
    month: Dollars | None = None
    """The most that all sessions of all clones may cost in a calendar month"""


class Price(Struct):
    """US dollars for a million tokens."""

    input: Dollars
    output: Dollars
    cached: Dollars | None = None
    cache_write: Dollars | None = None
    cache_write_1h: Dollars | None = None


class Guard(Struct):
    allow: list[str] = []
    """Patterns of commands that the [guard](guard.md) lets through"""
    ask: list[str] = []
    """Those that need your word"""
    deny: list[str] = []
    """Those that it refuses"""


class Walls(Struct):
    sessions: Annotated[str, _one_of(("unattended", "always", "never"))] = "unattended"
    """Which sessions of `bin/work` and of teams run inside [walls](walls.md)"""
    checks: bool = True
    """Whether an order's checks do"""
    open: list[FullPath] = []
    """More paths that can be written inside them"""
    close: list[FullPath] = []
    """More paths that cannot be read"""


class Undo(Struct):
    days: Days = UNDO_DAYS
    """How long [checkpoints](undo.md) are kept; 0 takes none"""
    most_mb: Annotated[int, Meta(ge=1, le=1_000_000, description="a whole number of MB")] = UNDO_MB
    """The room that they may take in all"""


class Comms(Struct):
    timezone: Word = ""
    """The zone of the [comms desk's](comms.md) hours; if empty, the machine's"""
    days: list[Weekday] = field(default_factory=lambda: ["mon", "tue", "wed", "thu", "fri"])
    """The days on which it is active"""
    hours: Hours = "08:00-18:00"
    """Outside these there is no tick, and drafts are held"""
    routes: dict[Word, str] = {}
    """The folder for a repo, a ticket prefix or a channel id"""
    tickets: list[Word] = []
    """More ticket prefixes that a [draft](comms.md#the-check) must link"""
    forbidden: list[str] = []
    """Terms that no draft may hold"""
    style: dict[str, str] = {}
    """Text that fails a draft, and what to do instead"""
    most_words: Annotated[int, Meta(ge=1, le=600, description="from 1 to 600")] = 150
    """The longest draft"""


class Slack(Struct):
    user: Member = ""
    """Yours, which turns Slack on"""
    watch: list[Channel] = []
    """The DMs and channels to read"""
    github_logins: dict[Member, str] = {}
    """The GitHub login of each member"""
    connector: bool = False
    """Send through an agent's [connector](comms.md#with-only-a-connector), with no app"""
    api_url: Url = "https://slack.com/api/"
    """An address of Slack's, or of `127.0.0.1`"""


class Github(Struct):
    owners: list[Word] = []
    """The users and organizations that the [GitHub desk](comms-github.md) searches, which turn it on"""
    watch: list[Word] = []
    """Pull requests to follow"""
    auto_resolve: bool = False
    """Each tick [resolves](comms-github.md#resolving) your answered threads whose authors then approved"""


class Gitlab(Struct):
    owners: list[Word] = []
    """The users and groups that the [desk](comms-github.md) searches on GitLab, which turn it on"""
    watch: list[Word] = []
    """Merge requests to follow"""
    auto_resolve: bool = False
    """As for GitHub"""
    server: Url = ""
    """The desk's [server](forges.md), if you are signed in to several"""
    account: Word = ""
    """A token of any other account is refused"""


class Gitea(Struct):
    owners: list[Word] = []
    """The users and organizations that the [desk](comms-github.md) searches on Gitea or Forgejo"""
    watch: list[Word] = []
    """Pull requests to follow"""
    auto_resolve: bool = False
    """As for GitHub"""
    server: Url = ""
    """The desk's [server](forges.md), if you are signed in to several"""
    account: Word = ""
    """A token of any other account is refused"""


class Schedule(Struct):
    machine: Word = ""
    """The one machine that runs the [shared jobs](schedule.md); the first install sets it"""


class Keyring(Struct):
    service: str = ""
    """The keyring's service name; if empty, this hub's own"""
    command: str = ""
    """A command that supplies the values instead"""


class Notify(Struct):
    desktop: bool = True
    """Show [notifications](notifications.md) on the desktop"""
    apprise: list[Slug] = []
    """The names of secrets that each hold an Apprise URL"""


class Brain(Struct):
    paths: list[str] = []
    """Folders, files and globs for [search](search.md) to cover too"""
    recall: bool = True
    """Whether hooks [bring up notes and past sessions](recall.md) unasked"""
    meaning: Annotated[str, _one_of(("auto", "local", "ollama", "off"))] = "auto"
    """Search by meaning. `auto` is `ollama` if `embed_model` is set, else `local`"""
    embed_model: Word = ""
    """The Ollama model; if empty, `nomic-embed-text`"""
    ollama_url: Url = "http://localhost:11434"
    """Where Ollama listens"""


class Config(Struct):
    format: Annotated[int, Meta(ge=1, le=1, description="1")]
    """The hub's format. A runtime that meets a newer one says so and writes no notes"""
    id: Annotated[str, Meta(pattern=r"^[0-9a-f]{16}\Z", description="the 16 hex digits it was made with")]
    """Keeps this hub's checkouts, secrets and tmux session apart from other hubs'"""
    name: Slug
    """The short name"""
    private: list[str] = []
    """[Private folders](daily-work.md#private-folders)"""
    idle_days: Days = IDLE_DAYS
    """When a folder shrinks to one line in the brief; 0 is never"""
    transcript_days: Days = TRANSCRIPT_DAYS
    """How long transcript copies are kept; 0 saves none"""
    history_days: Days | None = None
    """How long [past sessions](history.md#how-long-they-are-kept) are kept; 0 keeps none. Unset, they stay"""
    agent: Agent = field(default_factory=Agent)
    hosts: dict[Slug, str] = {}
    """A command line for a host, or for a [plain preset](hosts.md#starting-a-host)"""
    identity: Identity = field(default_factory=Identity)
    env: dict[Variable, str] = {}
    """Variables for every session. An empty value unsets one"""
    code: Code = field(default_factory=Code)
    tools: list[Word] = []
    """Programs that the doctor requires"""
    staging_url: Url = ""
    """An address that the doctor checks"""
    remote: Remote = field(default_factory=Remote)
    bmad: bool = False
    """`bin/setup` installs BMAD"""
    sync: Sync = field(default_factory=Sync)
    secrets: list[Slug] = []
    """The names of the [secrets](secrets.md) that the doctor checks"""
    orders: Orders = field(default_factory=Orders)
    tickets: Tickets = field(default_factory=Tickets)
    teams: Teams = field(default_factory=Teams)
    budgets: Budgets = field(default_factory=Budgets)
    prices: dict[Word, Price] = {}
    """[Your own prices](usage.md#prices), by model"""
    guard: Guard = field(default_factory=Guard)
    walls: Walls = field(default_factory=Walls)
    undo: Undo = field(default_factory=Undo)
    comms: Comms = field(default_factory=Comms)
    slack: Slack = field(default_factory=Slack)
    github: Github = field(default_factory=Github)
    gitlab: Gitlab = field(default_factory=Gitlab)
    gitea: Gitea = field(default_factory=Gitea)
    keyring: Keyring = field(default_factory=Keyring)
    schedule: Schedule = field(default_factory=Schedule)
    monitors: Monitors = field(default_factory=Monitors)
    notify: Notify = field(default_factory=Notify)
    briefing: Briefing = field(default_factory=Briefing)
    brain: Brain = field(default_factory=Brain)
