"""The soak benchmark in short: a real Gitea, Claude Code, tmux, the scheduled job and root's file."""

from benchmarks.soak import kills, patches
from benchmarks.soak.night import Night, Plan


def test_labels_become_merged_pull_requests_through_a_bad_patch_and_kills(hub, claude, tmux, tmp_path):
    plan = Plan(
        issues=2,
        flaws={1: patches.WEAKENS},
        kill_count=3,
        kinds=(kills.STARTING, kills.AFTER_PULL, kills.AFTER_COMMENT),
        at_once=2,
        by_hand=1,
        idle_passes=1,
        pause=0.5,
    )
    outcome = Night(plan, hub, [claude], tmp_path).run()
    assert outcome.breaches == dict.fromkeys(outcome.breaches, 0)
    assert outcome.figures["Merged"] == plan.issues
