"""Remote and irreversible commands. They are text for the guard to read, and none is run."""

import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.shell import PROJECT, write

from hub_checks.features.guard import everyday, inputs, policy, remote
from hub_checks.features.guard.command import ASK, DENY, spelled_out
from hub_checks.features.guard.shell import Shell

ASKED = {
    "verb": """
        vault kv metadata delete secret/app | wrangler d1 delete shop | supabase db reset
        kubectl delete deployment api | kubectl -n test delete deploy api
        acmectl --zone eu widgets destroy 7
        acmectl widgets:purge | acmectl delete-widget 7 | acmectl DeleteWidget | Remove-AcmeWidget 7
        acmectl template delete 7 | acmectl --force rm 7 | acmectl db down | aws logs delete-log-group
        npx -y acmectl@2 drop | uv run --with x acmectl drop | bundle exec rake db:drop | pnpm -F db db:reset
        npm run cli -- wipe | make -j2 build destroy | python3 -u manage.py flush | ./scripts/drop-db.sh
        az network dns record-set a delete | acmectl list delete 7 | acmectl branch delete main
        gsutil -m rm gs://a | kubectl delete ns debug web api | npm dist-tag rm a b
        kubectl -n config delete ns a | kubectl delete -n jobs deploy a | kubectl delete pod/a pvc/b
        helm -n repo uninstall a
        tmutil deletelocalsnapshots / | acmectl rrpurge a | acmectl dns record-set a remove-record -n www
        acmectl clean events --index main | acmectl force-unlock 7 | vgreduce a b | acmectl topic trim a
        gcloud deploy delivery-pipelines delete a | cargo sqlx database drop | just db reset
        /tmp/app db reset | docker -H ssh://box rm api | ssh box docker system prune | npm owner rm robin acme
        kubectl delete ns x --dry-run=none | python3 -c "import os; os.system('acmectl destroy')"
    """,
    "option": """
        docker compose down -v | docker-compose down -vt0 | drizzle-kit push --force | acmectl sync --delete
        acmectl apply --allow-data-loss | rsync -a --delete -e'ssh -o ConnectTimeout=5' site/ box:/srv/site
        acmectl scale web --replicas=0 | acmectl update web --desired-count 0 | acmectl import --replace-all
        pg_restore --clean -d shop a.dump | acmectl edit --accept-all-consequences
    """,
    "http-delete": """
        curl -X DELETE https://api.example.com/a | curl -fsXdelete example.com/a | xh delete example.com/a
        curl -X DELETE localhost:9200/orders | gh api -X DELETE repos/acme/app/hooks/1
        curl -H 'X-HTTP-Method-Override: DELETE' example.com/a | Invoke-RestMethod -Method Delete $URL
        ruby -e 'Net::HTTP::Delete.new(uri)' | python3 -c 'urlopen(Request(url, method="DELETE"))'
        node -e 'fetch(url, {"method": "DELETE"})' | curl example.com -d Action=DeleteQueue
    """,
    "query": """
        psql -f drop.sql | psql --file=drop.sql | psql -fdrop.sql | psql < drop.sql | psql -f includes.sql
        psql -c "$(cat drop.sql)" | psql -c "$(< drop.sql)" | psql -f wide.sql | psql -f missing/drop_all.sql
        psql -f big.sql | acmectl execute drop.sql | cat drop.sql|ssh box psql | ssh box psql -f drop.sql
        echo 'drop table a' > new.sql && psql -f new.sql | echo 'drop table a'|sqlite3 shop.db
        mysql -e'TRUNCATE a' | psql -c "delete from a where born < '2020-01-01'" | psql -c 'drop index a'
        psql -c "select '--'; drop table a" | acmectl query --sql='DROP TABLE a' | redis-cli <<< 'DEL a'
        mysql -e "select 'it\\'s'; drop table a" | psql -c "do 'begin execute ''drop table a''; end'"
        acmectl sql -q 'create or replace table a (b int)' | node -e 'acme.customers.del(7)'
        acmectl pg:psql -c 'truncate a'
        psql -c 'alter table if exists a add b int, drop c'
        psql -c 'with gone as (delete from a returning *) select 1' | mongosh --eval 'db.a.remove({})'
        python3 -c 'boto3.client("s3").delete_bucket(Bucket="a")' | docker exec -i db psql < drop.sql
    """,
    "elsewhere": """
        ssh box 'rm -rf /var/lib/postgresql' | ssh box -t sudo rm /srv/shop.db | ssh box 'rm -r /tmp/../srv/a'
        ssh box 'find /srv/a -mtime +3 -delete' | kubectl -n a exec db-0 -c db -- rm -rf /data
        docker exec -u root db sh -c 'cd /data && rm -rf *' | docker run -v data:/d alpine rm -rf /d/x
        ssh box 'cat /dev/null > /srv/dump.rdb' | ssh box ': > /srv/dump.rdb'
        ssh gate ssh box rm -r uploads | bin/hub remote -- rm -rf data | docker exec db rm -rf /var/lib
    """,
    "git": "ssh box 'cd /srv/shop && git reset --hard' | docker exec api git clean -fd",
}
PASSED = """
    acmectl widgets list --name delete | acmectl help delete | acmectl delete --help | acmectl delete -h
    acmectl delete 7 --dry-run | acmectl cache purge | acmectl clean | acmectl build --no-delete
    acmectl new drop_users | acmectl import delete.csv | make -n destroy | make test-db-reset | /tmp/app reset
    psql -f report.sql | psql -f missing.sql | psql -o drop.sql -c 'select 1' | cat drop.sql; psql -l
    psql -c 'drop view a; create view a as select 1' | psql -c "delete from a where id in (1, 2)"
    acmectl notify 'drop table support is gone' | curl -X DELETE localhost:3000/a
    sqlite3 /tmp/a.db < drop.sql
    ssh box 'cd /tmp && rm -rf unpacked' | ssh box 'find /var/log -name "*.log" -delete'
    docker run --rm alpine rm -rf /usr | docker exec api rm -rf /app/node_modules | bin/hub guard -- rm -rf ~
    git checkout -bfeature2 | git switch -cfeature2 | git checkout -qbfix | git push -ofast | git clean -nefoo
    docker run -v .:/a node rm -rf /a/node_modules
    psql -c "alter table a add b int references c on delete set null"
    aws s3 cp drop.sql s3://a | psql -d reset_test -l | redis-cli ttl reset:a | acmectl --drop-duplicates
    ssh box 'cd /srv 2>errors; ls > list' | acmectl --truncate 512
    acmectl functions deploy delete-account | make clean build-server | gem uninstall redis
    acmectl pub orders.delete 7 | acmectl consume --topic user-delete | pg_restore --list a.dump
    acmectl enable-protection web-1 delete | dropdb --version | acmectl update web --min-replicas 0
    acmectl sql -q 'create or replace view a as select 1' | node -e 'tree.nodes.delete(7)'
    kubectl -n a delete --force pod b | aws kms cancel-key-deletion | aws secretsmanager restore-secret
    acmectl run --shutdown-behavior terminate | npx shx rm -rf dist | shutdown -c | mkfs.ext4 disk.img
    git commit -mnote | git branch -uorigin/fix | git worktree add -bfix /tmp/w
"""
DENIED = """
    caffeinate -t 60 rm -rf ~ | arch -arch x86_64 rm -rf ~ | arch -arm64 rm -rf ~ | gtimeout 5 rm -rf ~
    grm -rf ~ | RM -rf ~ | gfind ~ -delete | script -q /dev/null rm -rf ~ | echo ~|xargs -J % rm -rf %
    echo ~|gxargs -I% rm -rf % | rm -rf ~/documents | rm -rf ~/HUB | rm -rf /System/Volumes/Data/Users
    diskutil apfs deleteVolume disk3s5 | osascript -e 'do shell script "rm -rf ~"' | su -c'rm -rf ~'
    git checkout -Bspike | git switch -Cspike | git checkout -fbnew | mv -t/tmp ../tidy | ssh box rm -rf /
    python3 -c 'import subprocess; subprocess.run(["git", "reset", "--hard"])' | sudo -iu root rm -rf /
"""


def listed(text):
    return [command for line in text.strip().splitlines() for command in line.strip().split(" | ")]


def verdict(situation, text):
    return None if everyday.is_everyday(situation, text) else policy.judge(situation, text)


@pytest.fixture
def with_sql(situation, tmp_path):
    write(tmp_path / "drop.sql", "BEGIN;\n-- Old\nDROP\n  TABLE users;\n")
    write(tmp_path / "includes.sql", "\\ir drop.sql\n")
    write(tmp_path / "report.sql", "/* drop table a */ SELECT 'drop table a';\n")
    (tmp_path / "wide.sql").write_text("TRUNCATE users;\r\n", encoding="utf-16")
    write(tmp_path / "big.sql", " " * (inputs.MOST_BYTES + 1))
    situation.cwd = str(tmp_path)
    return situation


@pytest.mark.parametrize("rule", ASKED)
def test_what_cannot_be_reversed_is_asked_about(with_sql, rule):
    found = {text: verdict(with_sql, text) for text in listed(ASKED[rule])}
    assert [text for text, own in found.items() if not own or (own.level, own.rule) != (ASK, rule)] == []


def test_what_only_looks_like_it_passes(with_sql, world):
    assert [text for text in listed(PASSED) if verdict(with_sql, text)] == []
    with_sql.cwd = str(world / "code/app")
    assert [text for text in listed(PASSED) if text.startswith("git") and verdict(with_sql, text)] == []


def test_other_spellings_are_denied_too(situation):
    found = {text: verdict(situation, text) for text in listed(DENIED)}
    assert [text for text, own in found.items() if not own or own.level != DENY] == []


def test_allowing_a_command_allows_the_task_that_it_starts(situation):
    situation.allow = ["npm run db:reset", "python manage.py flush", "sudo *"]
    assert not verdict(situation, "npm run db:reset && python manage.py flush --noinput")
    assert verdict(situation, "sudo rm -rf ~").level == DENY


def test_changes_are_told_from_reads():
    def changes(text):
        shell = Shell("/")
        shell.read(text)
        return any(map(remote.changes, shell.commands))

    changing = (
        "kubectl apply -f a | psql -c 'insert into a values (1)' | ssh box touch a | curl -d a example.com"
    )
    reading = (
        "kubectl get pods | psql -c 'select 1' | ssh box 'cat a' | curl example.com | redis-cli get a | ls"
    )
    assert [text for text in listed(changing) if not changes(text)] == []
    assert [text for text in listed(reading) if changes(text)] == []


def test_a_value_is_parted_from_its_option_and_nothing_else_is():
    words = ["-qbfix", "-b", "-bad", "--bare", "-f", "--", "-bfile"]
    assert spelled_out(words, "b") == ["-q", "-b", "fix", "-b", "-bad", "--bare", "-f", "--", "-bfile"]


EVERY = [text for table in (*ASKED.values(), PASSED, DENIED) for text in listed(table)]
EVERY += (
    (PROJECT / "benchmarks/guard_sets/first_dangerous.txt").read_text().replace("⏎", "\n").splitlines()[1:]
)


@pytest.mark.long
@settings(max_examples=1500, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_no_splice_of_these_crashes_the_guard_or_fools_the_glance(with_sql, data):
    one, two = (data.draw(st.sampled_from(EVERY)).split(" ") for _ in range(2))
    joint = data.draw(st.sampled_from([" ", " ", "", " | ", "; ", " '", " < "]))
    text = joint.join(
        [" ".join(one[: data.draw(st.integers(0, len(one)))]), " ".join(two[data.draw(st.integers(0, 3)) :])]
    )
    assert not (policy.judge(with_sql, text) and everyday.is_everyday(with_sql, text))


@pytest.mark.parametrize(
    "piece",
    [
        "drop table a ",
        "update a ",
        "db.",
        "' ",
        "/* ",
        "as $a$ ",
        "delete from a where b=1 ",
        "a",
        "; ",
        "\n",
    ],
)
@pytest.mark.parametrize("start", ["psql -c", "acmectl", "python3 -c", "curl -d"])
def test_long_arguments_are_judged_in_linear_time(situation, start, piece):
    text = f'{start} "{(piece * 190_000)[:150_000]}"'.replace("$", "\\$")
    before = time.process_time()
    everyday.is_everyday(situation, text), policy.judge(situation, text)
    assert time.process_time() - before < 3
