import pytest

from hub_checks.scanner.records import scan_file
from hub_checks.scanner.scan import mask, scan

BY_PATH = [
    ("memory/db-password.md", "<<pw>>\n"),
    ("memory/db-password.md", "<<word>>\n"),
    ("memory/db-password.md", "<<simple>>"),
    ("memory/db-password.md", "# <<pw>>\n"),
    ("memory/db-password.md", "---\ndescription: '<<pw>>'\n---\n"),
    ("memory/db-password.md", "---\ndescription: 'For the replica'\n---\n\n<<dashed>>\n"),
    ("memory/db-password.md", "It is <<simple>> since Monday.\n"),
    ("memory/db-password.md", "Sam set <<symbolic>> after the outage.\n"),
    ("memory/db-password.md", "<<human>> (rotate in May)\n"),
    ("memory/db-password.md", "```\n<<pw>>\n```\n"),
    ("memory/backup-passphrase.md", "<<phrase>>\n"),
    ("memory/grafana_login.md", "ops / <<simple>>\n"),
    ("memory/maps-api-key.md", "<<hex>>\n"),
    ("memory/maps-key.md", "<<hex>>\n"),
    ("memory/deploy-token.md", "<<uuid>>\n"),
    ("memory/recovery-codes.md", "- <<code>>\n"),
    ("memory/keys.md", "maps: <<hex>>\n"),
    ("memory/db-password.md", "replica -> <<simple>>\n"),
    ("memory/door-pin.md", "<<pin>>\n"),
    ("ops/Root Password.txt", "<<pw>>"),
    ("ops/passwords/db.txt", "<<pw>>\n"),
    ("ops/passwords.md", "# Ours\n\n| Host | Value |\n|---|---|\n| db | <<pw>> |\n"),
]
IN_THE_TEXT = [
    "---\nname: db-password\n---\n\n<<pw>>\n",
    "---\r\ndescription: The password of the staging database\r\ntype: fact\r\n---\r\n<<simple>>\r\n",
    "---\ntags:\n  - password\n---\nFor staging: <<pw>>\n",
    "---\nname: db-password\ndescription: <<pw>>\n---\n",
    "- [db-password](db-password.md) - <<pw>>\n",
    "- [db-password](db-password.md) - It is <<simple>> now\n",
    "- [Staging](db-password.md): <<pw>>\n",
    "- [The API key for maps](maps.md) — <<hex>>\n",
    "- [[db-password]] <<pw>>\n",
    "## Password of the staging database in Frankfurt\n\nSam changed it.\n\n<<pw>>\n",
    "## Passwords\n\n### Staging\n\n<<pw>>\n",
    "Root password\n=============\n\n<<pw>>\n",
    "**Root password**\n\n<<pw>>\n",
    "<details><summary>Root password</summary>\n\n<<pw>>\n</details>\n",
]
HARMLESS = [
    *(
        ("memory/reset.md", f"---\ndescription: How to reset your password\n---\nFirst try {words} again.\n")
        for words in (
            "`npm exec @acme/create@2.0.0`",
            "`^1.2.3-beta.2` or `1.x.x`",
            "`Ctrl+Shift+Z`",
            "the [last option](#all-2)",
        )
    ),
    ("notes.md", "This is a one-time password. It's needed\nto drop stale allowScripts entries.\n"),
    ("bin/secret", "#!/bin/sh\nexec hub secret\n"),
    (".secrets-allow", "<<hex>><<hex>>  # 2027-01-02\n"),
    (
        "orders/o-1.md",
        "# Set the database password\n\n- Order: o-<<short>>; `bin/hub order show o-<<short>>`\n"
        "- Repo: acme/infra2, to land on fix-1234\n- Base: <<sha>>\n- After: o-<<short>>\n- Owner: sam2\n",
    ),
    (
        "journal/a.md",
        "## 09:00 UTC · ops/api-keys\n\nCommits:\n- <<short>> Fix it\n- Image: <<hex>>\n- <<hex>>\n",
    ),
    (
        "memory/db-password.md",
        "In 1Password under Prod-DB2. Rotated on 2027-01-02 in <<sha>>, see OPS-4821.\n",
    ),
    ("memory/db-password.md", "op://ops/db/password\n"),
    ("memory/db-password.md", "unchanged\n"),
    ("memory/db-password.md", "The one for Server2019 differs.\n"),
    ("memory/password-policy.md", "Argon2id\n"),
    ("memory/cache-key.md", "<<hex>>\n"),
    ("memory/deploy-token.md", "Its id is <<uuid>>. Revoked in <<sha>>.\n"),
    ("memory/last-release.md", "<<sha>>\n"),
    ("ops/secrets/STATE.md", "# State\n\n- Deployed: <<hex>>\n"),
    ("notes.md", "## Passwords\n\nIn the vault.\n\n## Release\n\nSummer2027\n"),
    ("MEMORY.md", "- [db-password](db-password.md) - In the vault\n- [release](release.md) - Summer2027\n"),
]


def values(findings, text):
    return [text.encode()[finding.start : finding.end].decode() for finding in findings]


@pytest.mark.parametrize(("path", "template"), BY_PATH)
def test_a_files_name_labels_its_content(path, template, fake):
    for _ in range(5):
        text, value = fake.fill(template)
        assert values(scan_file(text.encode(), (), path), text) == [value], text


@pytest.mark.parametrize("template", IN_THE_TEXT)
def test_front_matter_headings_and_links_label_a_value(template, fake):
    for _ in range(5):
        text, value = fake.fill(template)
        assert values(scan(text.encode()), text) == [value], text


@pytest.mark.parametrize(("path", "template"), HARMLESS)
def test_a_label_makes_no_secret_of_a_pointer_or_an_id(path, template, fake):
    for _ in range(5):
        text, _ = fake.fill(template)
        assert not scan_file(text.encode(), (), path), text


def test_a_text_is_masked_given_its_labels(fake):
    value = fake.symbolic()
    assert mask(value, labels=["staging", "The root password"])[0] == "[masked: password-in-note]"
    assert mask(value, labels=["staging", "The release's name"])[0] == value
