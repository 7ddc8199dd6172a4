"""Reading a credential file into the transcript asks. Every such file here is made by its test."""

import base64
import json
import random
import string

import pytest
from support.bare_hubs import bare_hub
from support.secrets import token
from support.shell import commit, new_repo, run, write
from support.terminal import type_at_terminal

from hub_checks.adapters import hosts
from hub_checks.base.hub import Hub
from hub_checks.features.guard import everyday, policy
from hub_checks.features.guard.credentials import rule, signs, view
from hub_checks.features.guard.situation import Situation

SHOWING = """
cat .env
cat -n ./.env | head -3
cd api && tail config/../.env.local
cat .env*
cat ~/.aws/credentials
less $HOME/.ssh/work
cat ~/.kube/config
cat ~/.netrc ~/.zshrc
cat ~/.config/gh/hosts.yml
jq . acme-1234.json
cat settings.local.yaml
cat link.txt
base64 < .env
echo "$(cat .env)"
echo $(< .env)
sed -n 1,5p .env
awk -F= '{print $2}' .env
cut -d= -f2 .env
grep API_TOKEN .env
grep -v '^#' .env
grep -A3 PORT .env
grep -i 'a\\|token' .env | sort
grep -rn TOKEN .
rg -uu TOKEN
rg TOKEN -g '.env*'
diff .env .env.example
cat .env > /dev/stderr
cat .env 2>/dev/null || echo none
cat .env && echo done > log
cat .env | tee copy
cp .env /dev/stdout
dd if=.env
cp .env a.txt && cat a.txt
export $(cat .env | xargs) && printenv API_TOKEN
find . -name '.env*' -exec cat {} +
find . -type f | xargs grep TOKEN
for f in .env api/.env.local; do cat "$f"; done
while read line; do echo "$line"; done < .env
sudo sh -c 'cat .env'
python3 -c "print(open('.env').read())"
node -e "console.log(require('fs').readFileSync('.env', 'utf8'))"
source .env && echo $API_TOKEN
set -a; . ./.env; env
T=$(grep API_TOKEN .env | cut -d= -f2); echo "$T"
git show HEAD~3:.env
git diff --no-index .env .env.example
ssh box cat /srv/app/.env
docker exec api cat .env
kubectl config view --raw
openssl rsa -in ~/.ssh/work -text
vercel env pull && cat .env.production
"""
QUIET = """
cat .env.example
cat .env.test
cat ~/.ssh/work.pub ~/.ssh/config ~/.aws/config
cat src/secrets.py locales/password.json compose.yaml cert.pem
cat *.md
source .env && npm start
set -a; . ./.env; set +a; echo "${API_TOKEN:+set} ${#API_TOKEN} $PORT"
export $(grep -v '^#' .env | xargs) && make run
T=$(grep API_TOKEN .env | cut -d= -f2); curl -H "Authorization: $T" localhost
cp .env .env.bak
cat .env > copy
cat .env.example >> .env
true && cat .env > copy
sh -c 'cat .env' > copy
cat .env | wc -l
cat .env | grep -c TOKEN
cat .env | cut -d= -f1 | sort
cat .env | ssh box 'cat > .env'
sed 's/=.*/=***/' .env
sed -i 's/3000/3001/' .env
awk -F= '{print $1}' .env
grep -c TOKEN .env
grep -q TOKEN .env && echo yes
grep -o '^[A-Z_]*=' .env
grep PORT .env
grep .env .gitignore
grep -rl TOKEN .
grep -rn handler .
grep -rn TOKEN --include='*.py' .
grep -rn TOKEN src
rg TOKEN
rg --hidden TOKEN
jq keys acme-1234.json
jq -r .client_email acme-1234.json
jq .env package.json
docker run --env-file .env api
ssh -i ~/.ssh/work box uptime
openssl rsa -in ~/.ssh/work -pubout
ls -la .env; wc -l .env; sha256sum .env; test -f .env
echo .env >> .gitignore
git diff -- .env
git commit -m 'Never cat .env'
kubectl config view
"""


def private_key(kind="OPENSSH"):
    body = base64.encodebytes(random.Random(1).randbytes(200)).decode()
    return f"-----BEGIN {kind} PRIVATE" + f" KEY-----\n{body}-----END {kind} PRIVATE KEY-----\n"


@pytest.fixture
def situation(tmp_path, home):
    work = new_repo(tmp_path / "work")
    tracked = {
        ".gitignore": ".env\n.env.local\n",
        ".env.example": "API_TOKEN=abc123\n",
        ".env.test": "PORT=3000\nAPI_TOKEN=\nSECRET=${OTHER}\n",
        "src/secrets.py": f"TOKEN = '{token()}'\n",
        "locales/password.json": '{"password": "Password"}',
        "compose.yaml": "environment:\n  POSTGRES_PASSWORD: postgres\n",
    }
    commit(work, "Start", tracked)
    for path, text in {
        work / ".env": "PORT=3000\nAPI_TOKEN=plain\n",
        work / "api/.env.local": f"ANYTHING={token(1)}\n",
        work / "api/config/a.txt": "",
        work / "acme-1234.json": json.dumps({"client_email": "a", "private_key": private_key("RSA")}),
        work / "settings.local.yaml": f"github: {token(2)}\nauth: on\n",
        work / "cert.pem": "-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n",
        home / ".aws/credentials": "[default]\naws_secret_access_key = abc\n",
        home / ".aws/config": "[default]\nregion = eu-west-1\n",
        home / ".ssh/work": private_key(),
        home / ".ssh/work.pub": "ssh-ed25519 AAAA me\n",
        home / ".ssh/config": "Host a\n  IdentityFile ~/.ssh/work\n  PasswordAuthentication no\n",
        home / ".kube/config": "users:\n- user:\n    token: abc\n",
        home / ".netrc": "machine a login b password c\n",
        home / ".config/gh/hosts.yml": f"github.com:\n  oauth_token: {token(3)}\n",
    }.items():
        write(path, text)
    (work / "link.txt").symlink_to(".env")
    return Situation(Hub(str(bare_hub(tmp_path / "hub"))), str(work))


def asks(situation, text):
    verdict = None if everyday.is_everyday(situation, text) else policy.judge(situation, text)
    return bool(verdict) and verdict.rule == "credentials"


def test_a_command_asks_if_a_secret_would_reach_the_transcript(situation):
    assert [text for text in SHOWING.strip().split("\n") if not asks(situation, text)] == []
    assert [text for text in QUIET.strip().split("\n") if asks(situation, text)] == []


@pytest.mark.parametrize(
    ("host", "tool", "showing", "quiet"),
    [
        ("claude", "Read", {"file_path": ".env"}, {"file_path": ".env.test"}),
        ("claude", "Grep", {"path": ".env", "output_mode": "content"}, {"path": ".env"}),
        ("copilot", "view", {"path": "~/.ssh/work"}, {"path": "~/.ssh/work.pub"}),
        ("cursor", "Read", {"file_path": "link.txt"}, {"file_path": "missing/.env"}),
        ("gemini", "grep_search", {"pattern": "api_", "no_ignore": True}, {"pattern": "api_"}),
        ("gemini", "read_many_files", {"include": ["**/.env*"]}, {"include": ["src/*.py"]}),
        ("opencode", "grep", {"pattern": "API_", "include": ".env*"}, {"pattern": "PORT", "include": ".*"}),
    ],
)  # fmt: skip
def test_so_does_a_clients_own_tool(situation, host, tool, showing, quiet):
    dialect = hosts.named(host).dialect()

    def is_stopped(arguments):
        payload = {"tool_name": tool, "tool_input": arguments, "toolName": tool, "toolArgs": arguments}
        reading = dialect.reading(dialect.read(next(iter(dialect.events)), json.dumps(payload).encode()))
        may_show = reading and signs.in_reading(situation.cwd, reading)
        return bool(may_show and rule.judge_reading(situation.hub, situation.cwd, reading))

    assert (is_stopped(showing), is_stopped(quiet)) == (True, False)


def test_the_view_keeps_keys_and_structure():
    text = (
        "# Ours\nexport PORT=3000\nEMPTY=\n\n[default]\nkey = a\nusers:\n- name: b\n  user:\n    token: c\n"
    )
    assert view.of_text(text) == (
        "#***\nexport PORT=***\nEMPTY=\n\n[default]\nkey = ***\nusers:\n- name: ***\n  user:\n    token: ***"
    )
    assert json.loads(view.of_text('{"a": [1, {"b": "c"}], "d": ""}')) == {
        "a": ["***", {"b": "***"}],
        "d": "",
    }


def test_the_view_shows_no_value_in_any_form():
    forms = [
        "A={0}", "export A='{0}\n{1}=x'", 'A="{0}\\"\n{1}: y"', "# old: {0}", "{0}",
        "a: |\n  {0}: b\n  {1}=", "a = <<EOT\n{0}=1\nEOT", "<a b='{0}'>{1}</a>",
        "a: {0}\n  {1}: b", "- {0}", "machine {0} login {1} password {0}", "db:5432:*:{0}:{1}",
        "A={0}\\\n{1}=b",
        "https://{0}:{1}@host?a=b", "//registry/:_authToken={0}", "{0}==", "{0}=",
        "-----BEGIN X-----\n{0}=\n{1}: a\n-----END X-----", '{{"a": "{0}", "b": ["{1}"]}}',
    ]  # fmt: skip
    chance = random.Random(20)
    for _ in range(300):
        values = ["".join(chance.choices(string.ascii_lowercase, k=8)) for _ in range(2)]
        parts = chance.sample(forms, chance.randint(1, 5))
        text = chance.choice(["\n", "\r\n"]).join(part.format(*values) for part in parts)
        assert [value for value in values if value in view.of_text(text)] == [], text


def test_the_offered_view_works_and_an_approved_read_passes_once(hub, checkout, call, tmux):
    write(checkout / ".env", "API_TOKEN=plain\n".encode("utf-16"))
    decision, reason = call({"file_path": str(checkout / ".env")}, "Read")
    offer = reason.partition(", run ")[2]
    assert (decision, call(offer)) == ("ask", ("", ""))
    assert run("sh", "-c", offer, cwd=checkout).stdout == "API_TOKEN=***\n"
    assert hub.run("secret", "--keys", "-", stdin="A=b").stdout == "A=***\n"
    assert "there is no" in hub.run("secret", "--keys", "missing", code=2).stderr
    assert "not a regular file" in hub.run("secret", "--keys", checkout, code=1).stderr

    def through_codex():
        return call("cat .env", host=("codex", "PreToolUse"))[0]

    assert through_codex() == "deny"
    assert "plain" not in type_at_terminal(tmux, hub.root, [hub / "bin/hub", "approve"], "yes")
    assert (through_codex(), through_codex()) == ("", "deny")
