import json
import shutil
import sqlite3
import subprocess

import pytest
from support.hubs import APP, CI
from support.secrets import token
from support.shell import wait_for, write


def paths(hits):
    return [hit["path"].rpartition("/")[2] for hit in hits]


def test_a_hit_gives_the_place_the_headings_and_the_matching_line(hub, search):
    write(
        hub / APP / "a.md",
        "\ufeff# Billing\r\n\r\n## Decisions\r\nIntro.\r\nWe dropped the zebra invoices.\r\n",
    )
    expected = {
        "path": f"{APP}/a.md",
        "line": 5,
        "heading": "Billing > Decisions",
        "snippet": "We dropped the zebra invoices.",
    }
    assert search("dropping zebras")[0] == expected
    text = hub.run("brain", "search", "-n1", "--explain", "zebra").stdout
    assert text.startswith(f"{APP}/a.md:5  Billing > Decisions\n  We dropped")
    assert "zebra: 1x in body; 1 sections have it" in text
    write(hub / APP / "a.md", "filler " * 5000 + "zebra " + "filler " * 5000)
    assert "zebra" in search("zebra")[0]["snippet"]
    assert len(search("zebra")[0]["snippet"]) < 210


PAIRS = {
    "INC0012345": ("INC0012345", "INC0099345"),
    "ops-12": ("(OPS-12).", "OPS-123"),
    "web-01": ("web-01.example.net", "web-011"),
    "4821937": ("4821937abc0d", "4821938"),
    "9f3c2ab00d11": ("9f3c2ab", "9f3c2ac"),
    "база": ("с базой", "ваза"),
    "4e1243bd": ("4e1243bd22c66e76c2ba9eddc1f91394e57f9f83", "4e1243ff22c66e76"),
    "db.example.com": ("https://db.example.com/x", "staging-db.example.com"),
    "example.org": ("mail.example.org", "org example"),
    "1.2.3": ("v1.2.3", "1.2.30 and 1.2.3.4"),
    "c++": ("C++", "C and C#"),
    "SOCIETE": ("Société", "society"),
    "Łódź": ("lodz", "loads"),
    "серверы": ("на СЕРВЕРЕ", "сервис"),
    "証明書": ("明日、証明書を更新します", "今日は晴れ"),
    "猫": ("黒い猫がいる", "犬がいる"),
}


def test_what_must_match_and_what_must_not(hub, search):
    for number, (hit, miss) in enumerate(PAIRS.values()):
        write(hub / f"notes/{number}.md", f"{hit}\n")
        write(hub / f"notes/{number}-not.md", f"{miss}\n")
    lines = hub.run(
        "brain", "search", "--stdin", stdin="".join(f"{query}\n" for query in PAIRS)
    ).stdout.splitlines()
    assert [paths(json.loads(line)) for line in lines] == [[f"{number}.md"] for number in range(len(PAIRS))]


def test_any_text_is_a_query(hub, search):
    write(hub / "notes/a.md", "To be or not to be.\n")
    odd = [
        '"',
        "a AND",
        "NEAR/2 x",
        "-x",
        "*",
        "body:x",
        "(",
        "'; DROP TABLE words",
        "🚀",
        "",
        "\udcff",
        "x " * 3000,
        "^a",
    ]
    odd.append(" ".join(f"w{number}" for number in range(1500)))
    assert len(hub.run("brain", "search", "--stdin", stdin="\n".join(odd) + "\n").stdout.splitlines()) == len(
        odd
    )
    assert paths(search("to be or not to be"))[0] == "a.md"
    assert search("-zzz", "--nothing-like-it", "--in", "notes") == []
    hub.run("brain", "search", "x" * 10_001, code=2)


def test_five_notes_rank_sensibly_even_on_a_word_that_most_have(hub, search):
    texts = [
        "zebra zebra zebra stripes",
        "zebra among many other words here",
        "zebra crossing and other words",
        "zebra x y z w v",
        "none",
    ]
    for number, text in enumerate(texts):
        write(hub / f"notes/{number}.md", text)
    assert paths(search("zebra"))[0] == "0.md"
    assert paths(search("zebra crossing"))[0] == "2.md"
    assert len(search("zebra")) == 4


def test_a_search_is_never_stale(hub, search, status):
    note = write(hub / APP / "test/a.md", "zebra")
    assert (status()["stale"], paths(search("zebra")), status()["stale"]) == (1, ["a.md"], 0)
    write(note, "okapi")
    assert (search("zebra"), paths(search("okapi"))) == ([], ["a.md"])
    note = note.rename(hub / CI / "b.md")
    assert paths(search("okapi")) == ["b.md"]
    note.unlink()
    assert search("okapi") == []


@pytest.mark.long
def test_extra_paths_and_the_skip_list(hub, home, search, status):
    for name in (
        "docs/in.md",
        "docs/build/out.md",
        "code/a/in.rst",
        "code/node_modules/out.rst",
        "code/out.py",
    ):
        write(home / name, "zebra")
    for name in ("ops/build/in.md", "repos/x/out.md", f"{APP}/node_modules/out.md", f"{APP}/.cache/out.md"):
        write(hub / name, "zebra")
    write(hub / "notes/latin.md", b"zebra caf\xe9")
    hub.configure(brain__paths=["~/docs", "~/code/**/*.rst", "~/gone"])
    assert sorted(hit["path"] for hit in search("zebra")) == [
        f"{home}/code/a/in.rst",
        f"{home}/docs/in.md",
        "ops/build/in.md",
    ]
    assert status()["unreadable"][0].startswith("notes/latin.md is not UTF-8")
    assert "~/gone" in hub.doctor()["search_index"]["detail"]


def test_filters_and_private_folders(hub, search):
    write(hub / APP / "app.md", "zebra")
    write(hub / CI / "ci.md", "zebra")
    write(hub / "journal/2020-05-03.md", f"## 10:00 UTC · {APP}\nzebra\n")
    write(hub / "journal/2020-06-01.md", f"## 10:00 UTC · {CI}\nzebra\n### Detail\nzebra\n")
    assert paths(search("zebra", "--in", APP)) == ["app.md"]
    assert sorted(paths(search("zebra", "--folder", "app"))) == ["2020-05-03.md", "app.md"]
    assert paths(search("zebra", "--since", "2020-05-01", "--until", "2020-05-31")) == ["2020-05-03.md"]
    assert paths(search("zebra on 3 May"))[0] == "2020-05-03.md"
    hub.run("brain", "search", "zebra", "--since", "May", code=2)
    hub.configure(private=[CI])
    shown = json.loads(hub.session(APP).run("brain", "search", "--json", "zebra").stdout)
    assert sorted(paths(shown)) == ["2020-05-03.md", "app.md"]
    hub.run("archive", CI)
    for name in ("ci-cd", f"archive/{CI}"):
        assert set(paths(search("zebra", "--folder", name))) == {"2020-06-01.md", "ci.md"}
    assert "No match" in hub.session(APP).run("brain", "search", "--folder", CI, "zebra").stdout


def test_a_common_word_still_counts_when_rarer_ones_choose(hub, search):
    write(hub / "notes/many.md", "".join(f"# s\ncommon filler {number}\n" for number in range(1500)))
    for number in range(10):
        write(hub / f"notes/{number}.md", "zebra common" if number == 7 else "zebra other")
    assert paths(search("common zebra"))[0] == "7.md"
    assert len(search("common zebra", "-n", "30")) == 30


def test_no_secret_is_stored_and_the_rest_stays_findable(hub, search):
    write(hub / "notes/a.md", f"# Key {token(1)}\nUse {token(2)} for it.\nThe zebra pipeline.\n")
    write(hub / f"notes/{token(3)}.md", "okapi")
    assert search("zebra")[0]["line"] == 3
    stored = (hub / ".local/brain.db").read_bytes().lower()
    assert [seed for seed in (1, 2, 3) if token(seed)[4:].lower().encode() in stored] == []


@pytest.mark.parametrize("damage", ["garbage", "truncated", "layout", "table"])
def test_a_damaged_or_outdated_index_rebuilds_itself(hub, search, damage):
    write(hub / "notes/a.md", "zebra")
    search("zebra")
    path = hub / ".local/brain.db"
    if damage in ("garbage", "truncated"):
        write(path, b"x" * 9000 if damage == "garbage" else path.read_bytes()[:9000])
    else:
        db = sqlite3.connect(path, isolation_level=None)
        db.execute("PRAGMA user_version = 99" if damage == "layout" else "DROP TABLE texts")
        db.close()
    assert paths(search("zebra")) == ["a.md"]


def test_searching_and_indexing_at_once_never_fails(hub):
    commands = [["search", "zebra"], ["index", "--full"], ["search", "--keyword", "zebra"], ["status"]] * 5
    running = []
    for number, command in enumerate(commands):
        write(hub / f"notes/{number}.md", "# s\nzebra\n" * 200)
        running.append(subprocess.Popen([hub / "bin/brain", *command], stdout=subprocess.PIPE, text=True))
    for command, process in zip(commands, running, strict=True):
        assert ("zebra" in process.communicate()[0], process.returncode) == (command[0] == "search", 0)


def test_session_end_refreshes_the_index(hub, status):
    shutil.rmtree(hub / CI)
    session = hub.session(APP)
    session.start()
    assert status()["stale"]
    session.end()
    wait_for(lambda: not status()["stale"])


def test_a_long_log_does_not_push_out_other_hits(hub, search):
    write(hub / "notes/log.txt", ("zebra zebra seen again " * 8 + "\n") * 3000)
    for number in range(5):
        write(hub / f"notes/at {number}\u202fAM.md", "The zebra stays, among other things.")
    assert len(search("zebra")) == 6


def test_a_hit_on_a_heading_gives_its_line(hub, search):
    write(hub / "notes/a.md", "# Top\ntext\n\n  ## Zebra rollout\n\nfirst\nsecond\n")
    assert [(hit["line"], hit["heading"]) for hit in search("zebra")] == [(4, "Top > Zebra rollout")]


def test_no_heading_or_link_takes_text_out_of_a_private_folder(hub, home):
    (home / "link").symlink_to(hub.root)
    hub.configure(private=[CI], brain__paths=["~/link/ops"])
    write(hub / CI / "a.md", "zebra")
    hub.run("journal", CI, "Review\n\n14:30\n-----\nzebra\n```")
    hub.run("journal", APP, "```\nokapi")
    write(hub / "journal/2020-01-01.md", f"## 10:00 UTC · {CI}\nx\n### 14:00\nzebra\n")
    session = hub.session(APP)
    assert "zebra" not in session.run("brain", "search", "zebra okapi").stdout + session.run("context").stdout
    assert "okapi" in session.run("brain", "search", "okapi").stdout
