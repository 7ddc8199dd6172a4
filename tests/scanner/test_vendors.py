import base64
import json
import re
import string

import pytest

from hub_checks.scanner import detectors
from hub_checks.scanner.scan import mask, scan
from hub_checks.scanner.vendors import CLASSES, DETECTORS, INFIXED, PREFIXED

FORMATS = [(rule, prefix + shape) for rule, prefixes, shape in PREFIXED for prefix in prefixes.split()]
FORMATS += [(rule, shape) for rule, _, shape in INFIXED]


def encoded(claims):
    return base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=")


def sample(rule, shape, fake):
    # These detectors ask for more than the shape says.
    if rule == "jwt":
        return ".".join((encoded({"alg": "HS256"}), encoded({"sub": fake.uuid()}), fake.text(43)))
    shape = {
        "pypi-token": "pypi-AgEIcHlwaS5vcmc{u90}",
        "slack-token": shape[:5] + "{d12}-{d12}-{a24}",
        "discord-bot-token": shape[:2] + "{a24}.{u6}.{u38}",
    }.get(rule, shape)

    def field(match):
        alphabet = re.findall(f"[{CLASSES[match[1]]}]", string.printable.replace("=", "").replace(".", ""))
        return fake.text(int(match[2]), alphabet if match[1] not in "hx" else "0123456789abcdef")

    return re.sub(r"\{(\w)(\d+)\}", field, shape)


def test_there_are_at_least_a_hundred_formats():
    assert len({rule for rule, _ in FORMATS}) >= 100


@pytest.mark.parametrize(("rule", "shape"), FORMATS)
def test_each_format_is_found_whole(rule, shape, fake):
    token = sample(rule, shape, fake)
    (finding,) = scan(f"Sent {token}.".encode())
    assert (finding.start, finding.end) == (5, 5 + len(token))
    # Where two rows share a prefix, either may be first to fit.
    assert finding.rule.split("-")[0] == rule.split("-")[0]


@pytest.mark.parametrize("rule", DETECTORS)
def test_detect_secrets_decides_its_formats(rule, fake, monkeypatch):
    data = sample(rule, dict(FORMATS)[rule], fake).encode()
    assert [finding.rule for finding in scan(data)] == [rule]
    monkeypatch.setattr(type(detectors._plugin(DETECTORS[rule])), "analyze_string", lambda *_: iter(()))
    assert rule not in [finding.rule for finding in scan(data)]


def test_no_detector_is_asked_to_verify(fake, monkeypatch):
    for rule, detector in DETECTORS.items():
        monkeypatch.setattr(type(detectors._plugin(detector)), "verify", lambda *_: pytest.fail("verified"))
        assert scan(sample(rule, dict(FORMATS)[rule], fake).encode())


def wrapped(token, width, joint="\n"):
    return joint.join(re.findall(f".{{1,{width}}}", token))


def long_tokens(fake):
    claims = encoded({"sub": fake.text(900)})
    return [
        "sk-" + "proj-" + fake.text(156),
        "sk_" + "live_" + fake.text(99),
        "hvs." + fake.text(95),
        "gl" + f"pat-{fake.text(60)}.01.{fake.text(9)}",
        ".".join((encoded({"alg": "RS256"}), claims, fake.text(342))),
    ]


@pytest.mark.parametrize("joint", ["\n", "\r\n", "\n> ", "\\\n", '" +\n  "'])
@pytest.mark.parametrize("width", [44, 64, 76])
def test_a_wrapped_token_is_masked_to_its_end(width, joint, fake):
    for token in long_tokens(fake):
        masked, (finding,) = mask(f"{wrapped(token, width, joint)}\nThen restart it.")
        assert masked == f"[masked: {finding.rule}]\nThen restart it."
        assert finding.digest == scan(token.encode())[0].digest


@pytest.mark.parametrize(
    "following",
    [
        "Done",
        "and more",
        "OK then",
        "- next",
        "2027-01-02 came",
        "k8s is up",
        "REGION=eu1",
        "src/app/main.py",
    ],
)
@pytest.mark.parametrize("width", [41, 60, 200])
def test_the_line_after_a_token_is_kept(following, width, fake):
    token = wrapped("sk-" + "proj-" + fake.text(156), width)
    assert mask(f"{token}\n{following}")[0] == f"[masked: openai-key]\n{following}"


def test_tokens_and_hashes_on_neighbouring_lines_stay_apart(fake):
    first, second, commit = ("sk-" + "proj-" + fake.text(156), "hf_" + fake.text(34), fake.sha())
    masked, _ = mask("\n".join((first, second, commit)))
    assert masked == f"[masked: openai-key]\n[masked: huggingface-token]\n{commit}"
