"""Which lines ran under Vitest and Jest, from the coverage reports that both can write."""

import json
from collections import defaultdict

from hub_checks.base.errors import UnknownError

from .request import Request, text_of


def missed(request: Request) -> dict[str, set[int]]:
    """The watched lines whose innermost statement ran in none of the reports."""
    ran: dict[str, dict[int, bool]] = defaultdict(dict)
    for report in request.written("istanbul.*/coverage-final.json"):
        try:
            for name, file in json.loads(text_of(report)).items():
                path, spans = request.relative(name), file["statementMap"].items()
                rows = [(span["start"]["line"], span["end"]["line"], file["s"][key]) for key, span in spans]
                for line in request.cover.get(path, ()):
                    if around := [
                        (last - first, not count) for first, last, count in rows if first <= line <= last
                    ]:
                        ran[path][line] = ran[path].get(line) or not min(around)[1]
        except (ValueError, LookupError, TypeError, AttributeError, UnknownError):
            return {}
    return {
        path: request.code_among(path, {line for line in lines if not lines[line]})
        for path, lines in ran.items()
    }
