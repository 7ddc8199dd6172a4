"""Searching the notes."""

from typing import Annotated

from hub_checks.features.search.hits import Hit, as_text
from hub_checks.features.search.scope import Scope
from hub_checks.features.search.search import Searcher
from hub_checks.model.index.query import MAX_CHARACTERS
from hub_checks.model.notes import folders

from .call import About, Call, Result

Day = Annotated[str, About("YYYY-MM-DD", most=10)]


class Found(Result):
    def __init__(self, hits: list[Hit], searcher: Searcher) -> None:
        super().__init__("\n".join(map(as_text, hits)) or "No match.")
        self.hits = self.data = hits
        self.caveat, self.is_by_keyword = searcher.caveat, not searcher.wants_meaning


def search(
    call: Call,
    query: Annotated[str, About(least=1, most=MAX_CHARACTERS)],
    folder: Annotated[str, About("Default: all", most=200)] = "",
    since: Day = "",
    until: Day = "",
    limit: Annotated[int, About(least=1, most=30)] = 8,
    *,
    directory: str = "",
    by_keyword: bool = False,
    explain: bool = False,
    names_root: bool = True,
) -> Found:
    """Search the notes and journal by keyword and meaning.

    A hit's path starts at the hub's root, which `names_root` spells out for a caller who works elsewhere.
    """
    if folder:
        folder = folders.archived(call.hub, folder) or call.find_folder(folder) or folders.ROOT
    searcher = Searcher(call.hub, Scope(call.viewer, directory, folder, since, until), by_keyword, call.warm)
    found = Found(searcher.search(query, limit, explain), searcher)
    if names_root and found.hits:
        found.text = f"In {call.hub.root}:\n{found.text}"
    return found
