"""Spelling out the characters that a terminal would obey, or that would reorder what it shows."""

DIRECTION_CODES = (*range(0x202A, 0x202F), *range(0x2066, 0x206A))
# A lone surrogate stands for a byte that is not UTF-8, and would be written as that byte.
RAW_BYTES = range(0xDC80, 0xDD00)
CODES = (*range(9), *range(11, 32), *range(0x7F, 0xA0), *DIRECTION_CODES, *RAW_BYTES)


def harmless(text: str) -> str:
    """Write each such character as Python would, such as \\x1b. Lines and tabs stay."""
    if _is_plain(text):
        return text
    spelled = text.replace("\r\n", "\n").translate({code: ascii(chr(code))[1:-1] for code in CODES})
    return spelled.encode(errors="backslashreplace").decode()


def harmless_json(text: str) -> str:
    """Write each as JSON's own escape, so that a program still reads the same value."""
    return text if _is_plain(text) else text.translate({code: f"\\u{code:04x}" for code in CODES})


def _is_plain(text: str) -> bool:
    return text.replace("\n", "").replace("\t", "").isprintable()
