"""Members that a caller keeps between runs, for ensembles that differ only in their consensus."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Lock
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.algorithms.ensemble.member_set import Panel
    from engine.algorithms.ensemble.votes import Votes
    from engine.support.arrays import Array

_MOST_KEPT = 4
_MOST_KEPT_LABELS = 40_000_000


class MemberPool:
    """The last few panels, by all that they depend on. A run gives the same result with or without it."""

    def __init__(self) -> None:
        self._panels: dict[Hashable, Panel] = {}
        self._lock = Lock()
        self.seconds_saved = 0.0
        """How long the members that were used again first took to make."""

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Let the ensembles that run inside draw on this pool and add to it."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def get(self, key: Hashable) -> "Panel | None":
        return self._panels.get(key)

    def votes_of(self, members: "Array") -> "Votes | None":
        with self._lock:
            return next((each.votes for each in self._panels.values() if each.votes.members is members), None)

    def keep(self, key: Hashable, panel: "Panel") -> None:
        with self._lock:
            panels = self._panels
            panels.pop(key, None)
            panels[key] = panel
            while len(panels) > 1 and (
                len(panels) > _MOST_KEPT
                or sum(each.votes.members.size for each in panels.values()) > _MOST_KEPT_LABELS
            ):
                del panels[next(iter(panels))]


_current: ContextVar[MemberPool | None] = ContextVar("pool", default=None)


def current_pool() -> MemberPool | None:
    return _current.get()
