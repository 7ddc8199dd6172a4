"""What a file's path says about its content, for `labels` to judge by."""

_LONGEST_LONE_LINE = 400
# Programs, and the list of allowed values' hashes.
_NAMED_FOR_THEIR_WORK = (".py", ".sh", ".js", ".ts", ".go", ".rs", ".rb", ".java", ".tf", ".secrets-allow")


def of_file(path: str, data: bytes | str) -> list[str]:
    """The labels that a path gives its file. Folders hold all sorts, so they label only a lone line."""
    if data[:2] in (b"#!", "#!") or path.endswith(_NAMED_FOR_THEIR_WORK):
        return []
    *folders, name = path.split("/")
    is_one_line = len(data) < _LONGEST_LONE_LINE and len(data.strip().splitlines()) == 1
    return [name.removesuffix(".md"), *(folders[-2:] if is_one_line else ())]
