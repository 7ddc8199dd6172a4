"""What a clone knows about itself."""

from ..schema import Struct
from ..store import SET_ASIDE, Record


class Identity(Struct):
    """`inode` is that of the hub's folder, which a move keeps and a copy does not."""

    id: str
    inode: int


IDENTITY = Record("clone.json", Identity, SET_ASIDE, "this clone's earlier id and its teams", lock="clone")
