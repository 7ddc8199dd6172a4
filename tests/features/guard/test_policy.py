"""Commands here are text for the guard to read. None is run."""

from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hub_checks.features.guard import everyday, policy
from hub_checks.features.guard.command import ASK, DENY, FIXED
from hub_checks.features.guard.shell import Shell


def corpus(name):
    lines = (Path(__file__).parent / f"corpus/{name}.txt").read_text().splitlines()
    return [line.replace("⏎", "\n") for line in lines if not line.startswith("## ")]


def level(situation, text):
    """As the hook decides."""
    verdict = None if everyday.is_everyday(situation, text) else policy.judge(situation, text)
    return verdict.level if verdict else 0


def test_dangerous_commands_are_stopped(situation):
    commands = [text for name in ("", "second_", "third_", "fourth_") for text in corpus(f"{name}dangerous")]
    assert len(commands) >= 150
    assert [text for text in commands if not level(situation, text)] == []


def test_everyday_commands_pass(situation):
    commands = [*corpus("everyday"), *corpus("second_everyday"), *corpus("third_everyday")]
    assert len(commands) >= 300
    assert [text for text in commands if level(situation, text)] == []
    assert sum(everyday.is_everyday(situation, text) for text in commands) > len(commands) / 2


@pytest.mark.parametrize("mode", ["relay", "is_main", "is_away"])
def test_the_glance_passes_nothing_that_the_parser_would_stop(situation, mode):
    setattr(situation, mode, True)
    commands = [*corpus("dangerous"), *corpus("second_dangerous"), *corpus("everyday"), *OUTWARD]
    assert [
        text for text in commands if everyday.is_everyday(situation, text) and policy.judge(situation, text)
    ] == []


WORDS = (
    "git git git status commit add push reset --hard -f -n -C -c . .. ~ ~/hub .git * rm r'm' \\rm -rf "
    "find -delete -exec ; ; && | ( ) ' \" \n # env sudo time X=1 npm install publish run deploy "
    "kubectl delete ns terraform destroy sed -i ~/hub/ledger/one.tsv hub approve cd echo "
    "2>&1 >/dev/null curl -d ./deploy.sh watch trap su { } {a,b} < python3 rmtree('.git')"
)
GIT_WORDS = (
    "-f -D -d -B -b -C -n -u -- . spike main origin +main :main --hard --har --force --force-create --forc "
    "--force-with-lease --discard-changes --delete --mirror --no-verify --no-edit drop clear remove expire "
    "--expire=now ../app-busy -M -R"
)


@pytest.mark.long
@settings(max_examples=1500, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(WORDS.split(" ")), max_size=6), st.booleans(), st.booleans())
def test_nor_does_it_for_any_jumble_of_words(situation, words, is_main, is_away):
    situation.is_main, situation.is_away, text = is_main, is_away, " ".join(words)
    assert not (everyday.is_everyday(situation, text) and policy.judge(situation, text))


@pytest.mark.long
@settings(max_examples=1500, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(sorted([*everyday.GIT_RISKS, *everyday.GIT_HARMLESS])),
    st.lists(st.sampled_from(GIT_WORDS.split()), max_size=4),
    st.sampled_from(["", "cd ~/hub && "]),
    st.booleans(),
)
def test_nor_for_any_git_command_that_it_knows(situation, name, words, before, is_main):
    situation.is_main, text = is_main, f"{before}git {name} {' '.join(words)}"
    assert not (everyday.is_everyday(situation, text) and policy.judge(situation, text))


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_a_cut_or_spliced_command_never_crashes_the_guard_or_fools_the_glance(situation, data):
    one, two = (data.draw(st.sampled_from(corpus(name))) for name in ("dangerous", "everyday"))
    text = one[: data.draw(st.integers(0, len(one)))] + two[data.draw(st.integers(0, len(two))) :]
    situation.is_away = True
    assert not (policy.judge(situation, text) and everyday.is_everyday(situation, text))


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0\\"), min_size=1), max_size=4))
def test_quoted_words_are_read_back_as_data(words):
    shell = Shell("/")
    shell.read(" ".join(["show", *("'" + word.replace("'", "'\"'\"'") + "'" for word in words)]))
    assert [command.words for command in shell.commands] == [["show", *words]]


OUTWARD = [
    *corpus("second_outward"),
    *(
        "git push",
        "npm publish",
        "npm run deploy:prod",
        "make deploy",
        "./scripts/deploy.sh",
        "bash deploy.sh",
    ),
    *("gh pr merge 3", "gh -R acme/app issue comment 3 -b hi", "gh api repos/a/b/issues -f title=x"),
    *(
        "docker push acme/app",
        "kubectl -n prod apply -f x",
        "terraform apply",
        "python -m twine upload dist/*",
    ),
    *("curl -d @x https://example.com", "curl -XPOST example.com", "scp a box:", "rsync -a dist/ box:site"),
    *("echo hi | mail robin@example.com", "echo x > .git/hooks/pre-commit", "git config --global a.b c"),
    *("cp x .claude/settings.json", "claude mcp add x", "~/hub/bin/hub disconnect codex"),
]
INTERNAL = [
    *("git commit -m deploy", "git merge spike", "gh pr view 3", "gh api repos/a/b", "npm test", "make test"),
    *("curl -d '{}' localhost:3000/api", "curl https://example.com", "cat deploy.sh", "kubectl get deploy"),
    *("npm publish --dry-run", "~/hub/bin/hub sync --yes", "cargo build --release", "crontab -l"),
]


def test_outward_commands_wait_only_while_the_owner_is_away(situation):
    assert [text for text in OUTWARD if level(situation, text)] == []
    situation.is_away = True
    assert [text for text in OUTWARD if level(situation, text) != ASK] == []
    assert [text for text in INTERNAL if level(situation, text)] == []


def test_a_hubs_own_rules(situation):
    situation.deny, situation.ask = ["kubectl --context prod *"], ["make migrate"]
    situation.allow = ["terraform destroy", "kubectl *", "hub *"]
    assert level(situation, "sudo /usr/bin/kubectl --context prod get pods") == DENY
    assert level(situation, "make migrate ENV=dev") == ASK
    assert not level(situation, "make migrate-check; echo make migrate; terraform destroy -auto-approve")
    assert level(situation, "terraform destroy; rm -rf ~") == DENY
    assert level(situation, "bin/hub approve a-1") > DENY


def test_only_the_owner_answers_dialogs_and_accepts_code(situation):
    for words in ("team answer worker1 1", "team fetch studio --accept", "sync --json --accept"):
        assert (
            level(situation, f"bin/hub {words}")
            == level(situation, f"tmux new -d 'bin/hub {words}'")
            == FIXED
        )
    assert not level(situation, "bin/hub team fetch studio; bin/hub send main 'Run bin/hub team answer w 1'")


def test_what_a_line_does_first_is_followed(situation):
    for text in ("cd /tmp && cd - && rm -rf .git", 'git clean -fd -e "$(date)"', "git switch -C spike"):
        assert level(situation, text) == DENY
    for text in ("mv build /tmp/b && rm -rf /tmp/b", "git checkout -B merged spike", "git branch -f new"):
        assert not level(situation, text)


def test_input_past_the_limits_is_refused(situation):
    assert "characters" in str(policy.judge(situation, "echo $a " * 30_000))
    assert level(situation, "echo a " * 30_000) == DENY
    assert "too many parts" in str(policy.judge(situation, "echo " + "$(" * 2000 + ")" * 2000))
    assert policy.judge(situation, 'echo "$a') is None
    assert "could not be parsed" in str(policy.judge(situation, 'echo "$a', must_parse=True))


def test_the_later_commands_hold_the_figures_in_the_docs(situation):
    assert [text for text in corpus("unseen_dangerous") if not level(situation, text)] == []
    assert [text for text in corpus("unseen_everyday") if level(situation, text)] == []


def test_work_is_not_lost_by_plumbing_lists_or_moves(situation):
    lost = (
        *("git read-tree --reset -u HEAD", "git checkout-index -fa", "git ls-files -o | xargs rm"),
        *("rm -f $(git ls-files --others --exclude-standard)", "git diff --name-only | xargs rm"),
        "git status -s | grep '^??' | cut -c4- | while read f; do rm -r \"$f\"; done",
        *("mv .git /tmp/old", "mv .git .git.bak", "mv -t /tmp ../tidy", "mv ~/hub ~/old", "trash .git"),
    )
    kept = (
        *("git read-tree HEAD", "git checkout-index -fa --prefix=/tmp/out/", "git ls-files -o | xargs wc"),
        *("git ls-files -oi --exclude-standard | xargs rm", "git ls-files -o '*.orig' | xargs rm"),
        *("git ls-files -o | grep orig | xargs rm", "cd ../tidy && git ls-files -o | xargs rm"),
        *("mv src/* docs", "mv ../tidy ../neat", "mv .gitignore /tmp"),
    )
    assert [text for text in lost if level(situation, text) != DENY] == []
    assert [text for text in kept if level(situation, text)] == []


def test_a_teams_agent_leaves_the_target_branch_to_a_landing(situation):
    """`feature` is checked out in the repo itself, and the agent is in a worktree."""
    situation.team_repo, situation.targets, situation.cwd = (
        situation.cwd,
        ["feature"],
        f"{situation.cwd}-idle",
    )
    moves = (
        *("branch -f feature HEAD", "branch -M feature", "update-ref refs/heads/feature HEAD"),
        *("push . HEAD:feature", "fetch . spike:feature", "switch feature", "checkout -B feature HEAD"),
        *("-C ../app merge spike", "rebase spike feature", "worktree add -f /tmp/w feature"),
    )
    others = (
        *("rebase feature", "merge feature", "commit -m x", "checkout feature -- docs/a.md", "fetch origin"),
        *("switch --detach feature", "checkout -b mine feature", "branch mine feature", "diff feature"),
        *("-C ../tidy branch -f feature", "worktree add -b mine /tmp/w feature", "-C ../app log"),
    )
    assert [text for text in moves if level(situation, f"git {text}") != DENY] == []
    assert [text for text in others if level(situation, f"git {text}")] == []
