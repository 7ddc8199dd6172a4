import base64
import json
import re
import string

import pytest

from hub_checks.scanner import detectors
from hub_checks.scanner.scan import scan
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
        "discord-bot-token": "M{a25}.G{u5}.{u38}",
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
