import base64
import hashlib
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hub_checks.scanner import anchors
from hub_checks.scanner.scan import mask, scan

ENCODINGS = ["utf-8", "utf-8-sig", "latin-1", "utf-16", "utf-16-be", "utf-32", "utf-32-be"]
DISGUISES = {
    "base64": lambda token: base64.b64encode(f"x={token}".encode()).decode(),
    "base64 twice": lambda token: base64.b64encode(base64.b64encode(token.encode())).decode(),
    "base64 lines": lambda token: base64.encodebytes(f"{'so far ' * 6}{token}".encode()).decode().strip(),
    "hex": lambda token: token.encode().hex(),
    "percent": lambda token: "".join(f"%{ord(each):02X}" for each in token),
    "markdown": lambda token: token.replace("_", "\\_"),
    "entity": lambda token: token.replace("_", "&#95;"),
    "json": lambda token: token.replace("_", "\\u005f"),
    "wrapped": lambda token: f"{token[:25]}\n> {token[25:]}",
    "wrapped early": lambda token: f"{token[:9]}\r\n  {token[9:]}",
    "zero width": lambda token: f"{token[:9]}\u200b{token[9:]}",
    "colour": lambda token: f"{token[:4]}\x1b[0m{token[4:]}",
    "stray nul": lambda token: f"{token[:9]}\0{token[9:]}",
}
FRAGMENTS = [
    *("password", "token", "API_KEY", "login", "admin", "Bearer ", "curl -u ", "mysql -p", "https://", "@"),
    *(
        " is ",
        " ",
        "\n",
        ": ",
        "=",
        '"',
        "`",
        "|",
        "\n|---|\n",
        " / ",
        "%41",
        "%",
        "\\",
        "\\n",
        "\0",
        "é",
        "→",
    ),
    *("<<pw>>", "<<github>>", "<<hex>>", "<<opaque>>", "<<pem>>", "<<b64>>", "[masked: ", "]", "**", ","),
    *("kind: Secret\nstringData:\n  a: ", "\n# ", "[password](a.md)", "[masked: slack-workflow-webhook]"),
]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=25).map("".join)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def digest(value):
    return hashlib.sha256(value.encode()).hexdigest()


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_line_offsets_and_digest_hold_in_any_encoding(encoding, fake):
    token, chosen = fake.github(), "é" + fake.human()
    data = f"café\n\nsent {token}\npassword: {chosen}\n".encode(encoding)
    first, second = scan(data)
    assert data[first.start : first.end].replace(b"\0", b"") == token.encode()
    assert [(each.line, each.digest) for each in (first, second)] == [(3, digest(token)), (4, digest(chosen))]


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_disguised_token_keeps_its_digest_and_is_masked_whole(disguise, fake):
    token = fake.github()
    masked, (finding,) = mask(f"Sent {DISGUISES[disguise](token)} over")
    assert (masked, finding.digest) == ("Sent [masked: github-token] over", digest(token))


def test_a_password_has_one_digest_in_a_url_and_in_a_field(fake):
    chosen = fake.human() + "@x"
    found = scan(f"redis://:{quote(chosen)}@cache\npassword: {chosen}".encode())
    assert [each.digest for each in found] == [digest(chosen)] * 2


def test_a_token_between_strings_of_a_binary_file_is_found(fake):
    assert scan(b"\x89PNG\xffname\0AKIA" + fake.text(16, "BCDFGHJK234567").encode() + b"\0next")


def test_allowing_one_value_lets_no_other_through(fake):
    known, new = fake.github(), fake.github()
    text = f"token: {known} and {new}"
    assert mask(text, {digest(known)})[0] == f"token: {known} and [masked: github-token]"
    assert [each.digest for each in scan(base64.b64encode(text.encode()), {digest(known)})] == [digest(new)]


def test_a_long_value_is_masked_to_its_end(fake):
    assert mask(f"token={fake.text(5000)} ok")[0] == "token=[masked: secret-in-field] ok"
    assert mask(f'token="{fake.text(5000)}" ok')[0] == 'token="[masked: secret-in-field]" ok'
    assert mask(f"npm_{fake.text(5000)} ok")[0] == "[masked: npm-token] ok"


def test_every_value_after_one_name_is_found(fake):
    text, _ = fake.fill("The old password was <<human>> and is now <<human>>, then <<symbolic>>")
    assert len(scan(text.encode())) == 3


def test_a_finding_never_holds_the_value(fake):
    token = fake.github()
    (finding,) = scan(token.encode())
    assert token[4:] not in repr([finding, *(getattr(finding, slot) for slot in finding.__slots__)])


def test_the_bulk_search_finds_what_the_plain_one_does(fake, monkeypatch):
    pytest.importorskip("re2")
    lines = ("password: <<pw>>", "curl -u a:<<pw>>", "log in as a with <<pw>>", "Bearer <<opaque>>", "é")
    data = fake.fill("\n".join(fake.choices(lines, k=3000)))[0].encode("latin-1")
    results = []
    for bulk in (0, float("inf")):
        monkeypatch.setattr(anchors, "BULK", bulk)
        results.append(repr(scan(data)))
    assert results[0] == results[1] != "[]"


def test_clean_text_imports_nothing_slow(fake):
    note = f"The token is read-only, the password is in the keychain: https://acme.test/commit/{fake.sha()}"
    program = (
        "import sys; sys.path.append(sys.argv[1]); from hub_checks.scanner.scan import scan;"
        "assert not scan(sys.argv[2].encode()); print(*sys.modules)"
    )
    command = [sys.executable, "-I", "-S", "-c", program, str(Path(__file__).parents[2]), note]
    loaded = subprocess.run(command, check=True, capture_output=True, text=True, timeout=60).stdout.split()
    assert {"detect_secrets", "typing", "dataclasses", "pathlib", "hashlib", "re2"}.isdisjoint(loaded)


@seeded
@given(template=texts, noise=st.binary(max_size=40), encoding=st.sampled_from(["utf-8", "utf-16"]))
def test_findings_are_ordered_and_apart(seeded_fake, template, noise, encoding):
    data = noise + seeded_fake(0).fill(template)[0].encode(encoding)
    end = 0
    for finding in scan(data):
        assert end <= finding.start < finding.end <= len(data)
        assert finding.line == data.count(b"\n", 0, finding.start) + 1
        end = finding.end


@seeded
@given(template=texts, labels=st.lists(st.sampled_from(["db-password", "api-key", "login", "token"])))
def test_masked_text_scans_clean(seeded_fake, template, labels):
    text = seeded_fake(0).fill(template)[0]
    masked, findings = mask(text, labels=labels)
    assert not scan(masked.encode(), labels=labels)
    assert (masked == text) == (not findings)


@seeded
@given(before=texts, after=texts)
def test_no_surroundings_hide_a_token(seeded_fake, before, after):
    fake = seeded_fake(0)
    token = fake.github()
    assert token not in mask(fake.fill(f"{before} {token} {after}")[0])[0]
