"""The one gate between the notes and a document for the client."""

import functools
import os
import re
import time
from collections.abc import Callable
from hashlib import sha256
from typing import NamedTuple, TypeVar
from urllib.parse import unquote

from hub_checks.base import files
from hub_checks.base.cache import open_cache
from hub_checks.base.hub import Hub
from hub_checks.base.records.reports import RELEASED
from hub_checks.base.text import clip
from hub_checks.model.notes import folders, internal, journal, markdown
from hub_checks.model.notes.masking import read_note
from hub_checks.model.notes.privacy import Viewer

from . import comments, remarks

Value = TypeVar("Value")
Fields = dict[str, str | list[str]]
INTERNAL, PRIVATE, UNCLOSED = "internal", "private", "unclosed"
GONE = "is gone, and may have been private"
FOLDER = rf"(?<![\w-])(?:{'|'.join(folders.KINDS)})/[\w-]+"


class Held(NamedTuple):
    """An item that stays out until the owner releases it. `cause` is the part of `text` to blame."""

    id: str
    place: str
    reason: str
    cause: str
    text: str


class Note(NamedTuple):
    fields: Fields
    body: str
    # Its description, if that is more than the start of its body.
    lead: str = ""


class _Reader(Viewer):
    """Sees what `viewer` does. A folder that is gone took any mark with it, so there `may_see` decides."""

    def __init__(self, viewer: Viewer, may_see: Callable[[str], bool]) -> None:
        super().__init__(viewer.hub, viewer.folder)
        self._private, self._may_see = viewer.private, may_see
        self.is_gone = functools.cache(self._is_gone)

    def sees(self, folder: str | None) -> bool:
        if folder and self.folder == folders.ROOT and self.is_gone(folder) and not self.private.holds(folder):
            return self._may_see(folder)
        return super().sees(folder)

    def _is_gone(self, folder: str) -> bool:
        places = (self.hub.path(folder), self.hub.path(folders.ARCHIVE, folder))
        return bool(re.fullmatch(FOLDER, folder)) and not any(map(os.path.isdir, places))


class Screen:
    def __init__(self, viewer: Viewer, cache_name: str) -> None:
        self.viewer, hub = _Reader(viewer, self._is_released), viewer.hub
        self.hidden = viewer.hidden_folders() + viewer.hidden_folders(folders.ARCHIVE)
        # What was kept out, for the owner: the held items, and the place of each other one by its cause.
        self.held: list[Held] = []
        self.left_out: list[tuple[str, str]] = []
        self.problems: list[str] = []
        self._released = RELEASED.at(hub).read_or_empty()
        shown = viewer.list_folders() + viewer.list_folders(folders.ARCHIVE)
        listed = [
            name for name in viewer.private.names if not any(folders.is_called(one, name) for one in shown)
        ]
        self._private = _Names([*self.hidden, *listed] if viewer.is_limited() else [], shown)
        self._cache = open_cache(hub, f"reports/{cache_name}")
        self._settings = int(_checksum(repr((self.hidden, listed, shown, sorted(self._released)))), 16)

    def passed(self, text: str, place: str) -> str:
        """An item without its comments, or nothing if it may not be shown."""
        is_marked = internal.is_marked(text)
        text = self.without_comments(markdown.plain(text), place).strip()
        if is_marked:
            self.left_out.append((INTERNAL, place))
        return text if not is_marked and self.shows(text, place) else ""

    def shows(self, text: str, place: str) -> bool:
        """Whether an item that has no comments may be shown."""
        if not self.is_open(text, place):
            return False
        if not all(map(self.viewer.sees, self._gone_in(text))):
            return False
        if name := self._private.bare_name_in(text):
            cause = next((line for line in text.split("\n") if name in line), text)
            if self.holds(text, place, "may name a private folder", cause):
                return False
        remark = remarks.find(text)
        return not (remark and self.holds(text, place, f"on {remark[0]}", remark[1]))

    def is_open(self, text: str, place: str) -> bool:
        """Whether an item is neither marked internal nor about a private folder. No release changes that."""
        cause = INTERNAL if internal.is_marked(text) else PRIVATE if self._private.has_path(text) else ""
        if cause:
            self.left_out.append((cause, place))
        return not cause

    def is_plainly_open(self, text: str, titles: list[str]) -> bool:
        """Whether no part of a note is marked, names a private folder, or stands under a remark."""
        is_closed = internal.is_marked(text) or self._private.bare_name_in(text) or self._gone_in(text)
        return not (is_closed or any(map(remarks.find, titles)))

    def holds(self, text: str, place: str, reason: str, cause: str) -> bool:
        """Hold an item back, unless the owner has released it."""
        # By its words alone, so that an item has one id in both documents, with or without its bullet.
        name = "h-" + _checksum(_words(text))[:8]
        if name not in self._released:
            self.held.append(Held(name, place, reason, clip(cause, 160), text))
        return name not in self._released

    def without_comments(self, text: str, place: str) -> str:
        text, is_unclosed = comments.without_comments(text, keeps_marks=True)
        if is_unclosed:
            self.left_out.append((UNCLOSED, place))
        return text

    def read(self, path: str) -> Note:
        """A note without its comments. One that is marked as a whole has nothing in it."""
        try:
            fields, body = markdown.split_front_matter(read_note(self.viewer, path))
        except FileNotFoundError:
            return Note({}, "")
        except files.Unreadable as error:
            self.problems.append(f"{path} {error.cause}")
            return Note({}, "")
        # A description that `remember` cut from the start has its lines joined, and so may show a comment.
        stated = clip(str(fields.get("description") or fields.get("summary") or ""), None)
        is_cut_from_body = _words(body).startswith(_words(stated).rpartition(" ")[0] or _words(stated))
        lead = "" if is_cut_from_body else self.without_comments(stated, path).strip()
        body = self.without_comments(body, path)
        if not fields:  # They may have stood under a comment.
            fields, body = markdown.split_front_matter(body)
        top = body.lstrip().partition("\n")[0]
        is_tagged = internal.is_only_a_mark(top) and not top.startswith(("# ", "##"))
        if is_tagged or internal.is_set(fields) or internal.is_marked(stated):
            self.left_out.append((INTERNAL, path))
            return Note({}, "")
        return Note(fields, body, lead)

    def kept(self, key: str, signature: int, work: Callable[[], Value]) -> Value:
        """What `work` returns, and keeps out, done again only when the signature or the settings change.

        The value must be made of plain lists, tuples and strings.
        """
        if (known := self._cache.get(key, signature + self._settings)) is not None:
            value: Value = known[0]
            self.held += map(Held._make, known[1])
            self.left_out += known[2]
            return value
        held, left_out, problems = len(self.held), len(self.left_out), len(self.problems)
        value = work()
        if len(self.problems) == problems:
            known = (value, [tuple(item) for item in self.held[held:]], self.left_out[left_out:])
            self._cache.put(key, signature + self._settings, known)
        return value

    def kept_for(self, path: str, work: Callable[[str], Value]) -> Value:
        """As `kept`, for what is made of one file."""
        return self.kept(path, files.signature(f"{self.viewer.hub.root}/{path}"), lambda: work(path))

    def _is_released(self, folder: str) -> bool:
        text = f"The orders, journal entries and monitors of {folder}, and the items that name it."
        return not self.holds(text, folder, GONE, text)

    def _gone_in(self, text: str) -> list[str]:
        """The former folders whose path is in a text. The journal tells them from a repo's paths."""
        return [path for path in re.findall(FOLDER, text) if self.viewer.is_gone(path) and path in self._ever]

    @functools.cached_property
    def _ever(self) -> set[str]:
        return set(journal.files_by_folder(self.viewer.hub))


def release(hub: Hub, held: Held) -> None:
    """Let an item into this clone's documents. The caller has passed the owner check."""
    with RELEASED.at(hub).edit() as released:
        released[held.id] = int(time.time())


class _Names:
    """Finds the private folders in a text: surely by a path, and perhaps by a name in any spelling."""

    def __init__(self, private: list[str], shown: list[str]) -> None:
        names = {folder.strip("/").rpartition("/")[2].casefold() for folder in private} - {""}
        paths = (rf"(?:{'|'.join(folders.KINDS)}|\.\.)[/\\]{re.escape(name)}" for name in names)
        self._paths = names and re.compile(rf"(?i)(?:{'|'.join(paths)})(?![\w-])")
        spellings = (r"[\W_]{0,2}".join(map(re.escape, re.split("[-_ ]", name))) for name in names)
        self._names = names and re.compile(rf"(?i)(?<![^\W_])(?:{'|'.join(spellings)})(?![^\W_])")
        # A shown folder may be called pay-portal beside a private one called pay.
        alike = [folder for folder in shown if self._names and self._names.search(folder)]
        self._shown = [*alike, *({folder.partition("/")[2] for folder in alike} - names)]

    def has_path(self, text: str) -> bool:
        return bool(self._paths and self._paths.search(self._without_shown(text)))

    def bare_name_in(self, text: str) -> str:
        found = self._names and self._names.search(self._without_shown(text))
        return found[0] if found else ""

    def _without_shown(self, text: str) -> str:
        # A link spells a slash or a space as %2F or %20.
        text = unquote(text)
        for name in self._shown:
            text = re.sub(rf"(?<![\w-]){re.escape(name)}(?![\w-])", "", text)
        return text


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _checksum(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:15]


def held_for(viewer: Viewer, screen: Screen) -> list[Held]:
    """What was held back, each once, as far as the viewer may be told of it."""
    held = {item.id: item for item in screen.held}.values()
    return [item for item in held if item.reason != GONE or viewer.sees(item.place)]
