"""A text as clauses, and a clause as words and values."""

from __future__ import annotations

from hub_checks.base import quick_re as re

from . import english

WORD, NAME, NUMBER = "word", "name", "number"
# Where a sentence ends, and where a reason or a consequence starts.
BREAK = r"(?i)(?<=[.!?;])\s+|[\n。；]|\s[-–—]+\s|,?\s(?:because|so that|so|which|since|due to)\s"
JOINT = r"(?i),?\s(?:and|but|while|whereas)\s|,\s"
TOKEN = (
    r"(?i)`(?P<code>[^`]{1,80})`|(?P<url>\w{2,10}://[^\s,;)>]*[\w/])"
    r"|(?P<date>\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{2,4})(?:T[\d:.]+Z?)?"
    r"|(?P<time>\d\d?(?::\d\d)?\s?[ap]m\b|\d\d?:\d\d\b|midnight|noon\b)"
    r"|(?P<number>[$€£]?(?:(?<=[\s$€£])v|^v)?\d+(?:[.,]\d+)*(?:\.x)?)(?:st|nd|rd|th)?"
    r"(?P<unit>%|[a-z]{1,3}\b)?(?![a-z\d_]|-\d)"
    r"|(?P<word>[\u3040-\u9fff]+|[~.]?/?[#@]?\w+(?:[-./'’_@+]+\w+)*[+#]*)|(?P<mark>[=:])"
)
MOST_TOKENS = 60


class Token:
    """`text` is in lower case. A number has its `unit` if one was attached to it."""

    def __init__(self, text: str, kind: str = WORD, unit: str = "") -> None:
        self.text, self.kind, self.unit = text, kind, unit


def clauses(text: str) -> list[tuple[str, list[Token]]]:
    """Each clause as it is written, with its tokens. "A runs 14 and B runs 16" has two."""
    found = []
    for sentence in re.split(BREAK, _in_plain_words(text)):
        if "?" in sentence[-2:]:
            continue
        start = 0
        for joint in re.finditer(JOINT, sentence):
            left, right = sentence[start : joint.start()], sentence[joint.end() :]
            if _has_verb(left) and _has_verb(re.split(JOINT, right)[0]):
                found.append(left)
                start = joint.end()
        found.append(sentence[start:])
    return [(clause.strip(), parts) for clause in found if (parts := tokens(clause))]


def _in_plain_words(text: str) -> str:
    """The text without asides, and with one wording for what has several."""
    text = re.sub(r" \([^()]*\)", "", text).replace("**", "").replace(", not ", " instead of ")
    text = re.sub(
        r"(?i)\b(?:turned|switched) (on|off)\b", lambda on: "enabled" if on[1] == "on" else "off", text
    )
    text = re.sub(r"(?i)\b(prefers? [^.]{1,40}) over ", lambda liked: f"{liked[1]} instead of ", text)
    text = re.sub(r"(?<=\w)-(?=(?:minute|hour|day|week|month|year)\b)", " ", text)
    return re.sub(r"(?i)\bevery (?=(?:minute|hour|day|week|month|year)\b)", "every 1 ", text)


def is_verb(word: str) -> bool:
    return word in english.LIGHT_VERBS or word in english.VERBS or word in english.CHANGES


def _has_verb(text: str) -> bool:
    return any(map(is_verb, text.lower().split()))


def tokens(clause: str) -> list[Token]:
    found: list[Token] = []
    for match in re.finditer(TOKEN, clause):
        if match["number"]:
            found.append(_number(match["number"].lower(), (match["unit"] or "").lower()))
        elif match["word"]:
            found += _word(match["word"], is_first=not found)
        elif match["code"]:
            inner = tokens(match["code"])
            is_value = len(inner) == 1 and inner[0].kind not in (WORD, NAME)
            found.append(inner[0] if is_value else Token(match["code"].lower(), NAME))
        elif match["time"]:
            found.append(Token(_clock(match["time"].lower()), "time"))
        else:
            kind = str(match.lastgroup)
            found.append(Token(match[kind].lower().rstrip("/"), WORD if kind == "mark" else kind))
    return _with_dates_joined(found[:MOST_TOKENS])


def _number(digits: str, unit: str) -> Token:
    sign = digits[0] if digits[0] in "$€£" else ""
    digits = digits.lstrip("$€£v").replace(",", "").removesuffix(".x")
    if unit == "k" and digits.count(".") < 2:
        digits, unit = f"{float(digits) * 1000:.0f}", ""
    return Token(digits, NUMBER, sign or unit)


def _word(typed: str, is_first: bool) -> list[Token]:
    word = typed.lower().replace("’", "'").removesuffix("'s")
    if word.endswith("n't"):
        return [Token({"ca": "can", "wo": "will"}.get(word[:-3], word[:-3])), Token("not")]
    word = word.partition("'")[0]
    if word in english.NUMBERS:
        return [Token(english.NUMBERS[word], NUMBER)]
    if word.removesuffix("s") in english.WEEKDAYS:
        return [Token(word.removesuffix("s"), "weekday")]
    if word in english.MONTHS and typed[0].isupper() and not is_first:
        return [Token(english.MONTHS[word], "month")]
    if "/" in word and ("." in word or word[0] in "/~" or word.count("/") > 1):
        return [Token(word, "path")]
    is_name = not word.replace("-", "").isalpha() or not typed[int(is_first) :].islower()
    if typed in ("A", "Go") and (typed == "Go" or not is_first):
        return [Token(f"{word}-name", NAME)]
    is_common = word in english.FILLERS or word in english.NEGATIONS
    return [Token(word, NAME if is_name and not is_common else WORD)]


def _clock(typed: str) -> str:
    hour, _, minute = {"midnight": "0", "noon": "12"}.get(typed, typed).rstrip(" apm").partition(":")
    hours = int(hour) % 12 + 12 * typed.endswith("pm") if typed.endswith("m") else int(hour)
    return f"{hours}:{minute or '00'}"


def _with_dates_joined(found: list[Token]) -> list[Token]:
    """A month with the numbers beside it is one value."""
    joined: list[Token] = []
    for token in found:
        last = joined[-1] if joined else Token("")
        if last.kind == "month" and token.kind == NUMBER and not token.unit:
            last.text += f".{token.text}"
        elif token.kind == "month" and last.kind == NUMBER and len(last.text) < 3:
            joined[-1] = Token(f"{token.text}.{last.text}", "month")
        else:
            joined.append(token)
    return joined
