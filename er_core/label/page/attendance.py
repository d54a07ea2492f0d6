"""Who is at the page, and how far the session's end has got."""

import time
from dataclasses import dataclass
from typing import Literal

from er_core.label.conclusion import Conclusion

ABSENT_AFTER = 4.0  # seconds with no request. An open page makes two a second, or one while its tab is hidden


@dataclass(frozen=True)
class Ending:
    """`waiting` is for others to finish, and `updating` is of the results. A `message` says where, or what failed."""

    stage: Literal["waiting", "updating", "done", "failed"]
    message: str = ""
    conclusion: Conclusion | None = None


class Attendance:
    """A closed browser says no goodbye, so a person is there for as long as their page keeps making requests."""

    def __init__(self) -> None:
        self.ending: Ending | None = None
        self.finished: set[str] = set()
        self._seen: dict[str, float] = {}
        self._told: dict[str, Ending | None] = {}

    def note(self, person: str) -> None:
        self._seen[person] = time.monotonic()

    def tell(self, person: str) -> Ending | None:
        """The ending as this person is to see it."""
        own = Ending("updating" if self.all_finished() else "waiting") if person in self.finished else None
        self._told[person] = self.ending or own
        return self._told[person]

    def all_finished(self) -> bool:
        """Whether someone has finished, and everyone else has too, or has gone."""
        return bool(self.finished) and self._present() <= self.finished

    def end(self, ending: Ending) -> None:
        """An update may hold up every request, so those who waited for it count as present from its end."""
        for person in self.finished.copy():
            self.note(person)
        self.ending = ending

    def all_told(self) -> bool:
        return all(self._told.get(person) is self.ending for person in self._present())

    def _present(self) -> set[str]:
        return {person for person, seen in self._seen.copy().items() if time.monotonic() - seen < ABSENT_AFTER}
