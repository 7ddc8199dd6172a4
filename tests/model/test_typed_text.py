import random
import string

import pytest

from hub_checks.base.hub import Hub
from hub_checks.model.sessions.random_words import looks_random
from hub_checks.model.sessions.typed_text import TypedText

PROMPT = "Fix the flaky upload test in src/api/upload_retry_with_backoff.py, for Python3 and oauth2."


def cleaned(tmp_path, text, *prompts):
    return TypedText(Hub(str(tmp_path)), list(prompts), ["/srv/the $code/infra"]).removed_from(text)


@pytest.mark.parametrize(
    ("prompt", "text", "expected"),
    [
        (PROMPT, "I did **FIX the\nflaky** upload test, twice.", "I did **[…], twice."),
        (PROMPT, "git switch -c fix-the-flaky-upload", "git switch -c […]"),
        (PROMPT, "on fix/the-flaky-upload, FixTheFlakyUpload.md", "on […].md"),
        ("is kubernetes or postgresql misconfigured?", "kubernetes: postgresql is misconfigured", None),
        (PROMPT, r"printf 'x\nfix the\nflaky upload'", r"printf 'x\n[…]'"),
        (PROMPT, "curl ?q=fix%20the%20flaky%20upload", "curl ?q=[…]"),
        (PROMPT, "The upload test in Python3 uses oauth2.", None),
        (PROMPT, "Changed src/api/upload_retry_with_backoff.py.", None),
        ("is getUserByID or parseHTTPHeader slow?", "getUserByID calls parseHTTPHeader.", None),
        ("fire Sam", "You said: fire sam", "You said: […]"),
        ("go", "go test ./...", None),
        ("请修复上传测试的超时问题", "好的。修复上传测试。", "好的。[…]。"),
        ("the password is correct-horse-battery", "Tried correct-horse-battery.", "Tried […]."),
        ("try Tr0ub4dor&3 or 48151623", "tool -xTr0ub4dor&3 -e 48151623", "tool -x[…] -e […]"),
        ("", r"cd /srv/the\ \$code/infra && cat '/srv/the $code/infra/a/b.py'", "cd . && cat 'a/b.py'"),
        ("", "cc -I/usr/lib/x >/tmp/sam/log file:///Users/sam/a.c /home/sam", "cc -I…/x >…/log …/a.c ~"),
        ("", "GET /api/v1/users https://example.com/tmp/a/b 2>/dev/null", None),
    ],
)
def test_what_is_taken_out_and_what_stays(tmp_path, prompt, text, expected):
    assert cleaned(tmp_path, text, prompt) == (expected or text)


@pytest.mark.parametrize("alphabet", [string.ascii_letters + string.digits, string.hexdigits[:16]])
def test_a_random_word_that_was_typed_is_never_repeated(tmp_path, alphabet):
    rng = random.Random(1)
    words = ["".join(rng.choices(alphabet, k=rng.randint(10, 40))) for _ in range(300)]
    left = cleaned(tmp_path, " and ".join(f"x_{word}" for word in words), " or ".join(words))
    assert [word for word in words if word in left] == []


def test_random_lowercase_letters_are_hardly_ever_taken_for_a_word():
    rng = random.Random(1)
    words = ["".join(rng.choices(string.ascii_lowercase, k=12)) for _ in range(2000)]
    assert sum(not looks_random(word) for word in words) <= 6
