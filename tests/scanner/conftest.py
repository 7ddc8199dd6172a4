"""Fake secrets are made at run time, so that no literal in the repo looks like one."""

import base64
import random
import re
import string
import uuid

import pytest

ALNUM = string.ascii_letters + string.digits
WORDS = ("walnut", "lantern", "otter", "meadow", "pepper", "glacier", "tundra", "saddle")


class Fake(random.Random):
    def text(self, length, alphabet=ALNUM):
        return "".join(self.choices(alphabet, k=length))

    def hex(self, length=32):
        return self.text(length, "0123456789abcdef")

    def sha(self):
        return self.hex(40)

    def short(self):
        return self.hex(8)

    def uuid(self):
        return str(uuid.UUID(int=self.getrandbits(128), version=4))

    def opaque(self):
        return self.text(33) + self.text(3, string.digits)

    def b64(self, size=30):
        return base64.b64encode(self.randbytes(size)).decode()

    def word(self):
        return self.choice(WORDS)

    def phrase(self):
        return " ".join(self.sample(WORDS, 4))

    def dashed(self):
        return "-".join(self.sample(WORDS, 4))

    def joined(self):
        return "".join(self.sample(WORDS, 3))

    def titled(self):
        return "".join(word.title() for word in self.sample(WORDS, 3))

    def pin(self):
        return str(self.randrange(204_060, 909_090))

    def code(self):
        return f"{self.hex(4)}7-c{self.hex(4)}"

    def blocks(self):
        return "-".join(self.pin() for _ in range(8))

    def letters(self):
        return " ".join(self.text(2, "qxzj") + self.text(2, "bcdfg") for _ in range(4))

    def simple(self):
        return f"{self.word()}{self.randint(10, 99)}"

    def human(self):
        return f"{self.word().title()}{self.randint(10, 9999)}{self.choice('!#')}"

    def symbolic(self):
        return f"K{self.text(3)}7{self.choice('!#$%^&*')}q{self.text(4)}{self.choice('!#^&')}z{self.text(3)}"

    def pw(self):
        return self.choice((self.human, self.symbolic, lambda: f"q{self.text(13)}7Z"))()

    def github(self):
        return "ghp_" + self.text(36)

    def pem(self, label="RSA PRIVATE KEY"):
        lines = re.findall(".{1,64}", self.b64(301))
        return "\n".join((f"-----BEGIN {label}-----", *lines, f"-----END {label}-----"))

    def fill(self, template):
        """The template with each <<maker>> replaced, and the last value made."""
        values = [""]

        def make(match):
            values.append(getattr(self, match[1])())
            return values[-1]

        return re.sub(r"<<(\w+)>>", make, template), values[-1]


@pytest.fixture
def fake(request):
    return Fake(request.node.name)


@pytest.fixture(scope="session")
def seeded_fake():
    return Fake
