"""The folder of a sweep or a study, in which the same command carries on."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from importlib.metadata import version
from pathlib import Path

from filelock import Timeout

from shepherdabm.core.checks import InputError
from shepherdabm.core.source import source_digest
from shepherdabm.files.outputs import OutputFolder, Record, check_writable, read_record
from shepherdabm.files.writing import SCRATCH, clear, locked, whole_file

FORMAT = 2
PACKAGES = ("shepherdabm", "numpy")  # numpy's random streams may change from release to release


class Resumable:
    """Work whose record holds its plan, the digests of the user's code, and the versions used.

    Work is only ever added to by the same code and versions. What other versions have finished
    can still be read. An edited copy of the package counts as another version.
    """

    def __init__(self, folder: Path, name: str) -> None:
        self.folder, self.name = folder, name
        self.path = folder / f"{name}.json"
        self.versions = {package: version(package) for package in PACKAGES}
        self.versions["source"] = source_digest()
        self.record: Record = {}
        self._output = OutputFolder(folder, self.path.name, overwrite=True)

    @property
    def is_current(self) -> bool:
        """Whether it was begun with the versions that are running."""
        return self.record.get("versions") == self.versions

    def made_by(self) -> str:
        """The versions that began it, or that would, in words. The folder need not be held."""
        record = read_record(self.path) or {"versions": self.versions}
        return _in_words(record.get("versions", {"shepherdabm": "0.1.0"}))  # format 1 names none

    @contextmanager
    def claimed(
        self, plan: Record, code: dict[str, str], upgrade: Callable[[Record], Record] = dict
    ) -> Iterator[None]:
        """Hold the folder, which must be empty or have this plan and code.

        `upgrade` spells a plan of format 1 as it is spelt now.
        """
        check_writable(self.folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            try:
                stack.enter_context(locked(self.folder / f"{SCRATCH}claim", wait=False))
            except Timeout:
                raise InputError(f"another {self.name} is running in {self.folder}") from None
            clear(self.folder)
            if not self.path.exists():
                self._begin({"format": FORMAT, "versions": self.versions, "code": code} | plan)
            self.record = read_record(self.path) or {}
            self._compare(json.loads(json.dumps(plan)), code, upgrade)
            yield

    def check_versions(self, finished: bool) -> None:
        """Refuse to carry on the work of other versions, and say so if it is only read."""
        if self.is_current:
            return
        then, now = self.made_by(), _in_words(self.versions)
        if not finished:
            raise InputError(
                f"the {self.name} in {self.folder} was begun with {then}, and this is {now}; "
                "finish it with what began it, or choose another folder"
            )
        unchecked = "" if "code" in self.record else ", with any classes of yours as they were then"
        logging.getLogger("shepherdabm").warning(
            f"The {self.name} in {self.folder} was made by {then}{unchecked}. "
            "Nothing is run again; for new results, choose another folder."
        )

    def check_results(self, names: Iterable[str]) -> None:
        self._output.check(names)

    def writing_results(self) -> AbstractContextManager[Path]:
        """A scratch folder for the files that sum the work up."""
        return self._output.writing(self.record)

    def _begin(self, record: Record) -> None:
        if any(self.folder.glob("[!.]*")):
            raise InputError(
                f"{self.folder} holds other files; choose a new folder for this {self.name}"
            )
        with whole_file(self.path) as scratch:
            scratch.write_text(json.dumps(record, indent=1), encoding="utf-8")

    def _compare(
        self, plan: Record, code: dict[str, str], upgrade: Callable[[Record], Record]
    ) -> None:
        found = self.record.get("format")
        if found not in range(1, FORMAT + 1):
            raise InputError(
                f"{self.path} is not the record of a {self.name} in format 1 to {FORMAT}; "
                "choose another folder"
            )
        try:
            earlier = upgrade(self.record) if found == 1 else self.record
            earlier_code = dict(earlier.get("code", code))
        except (LookupError, TypeError, ValueError, AttributeError):
            raise InputError(f"{self.path} is damaged; choose another folder") from None
        changed = [name for name in plan if earlier.get(name) != plan[name]]
        changed += [
            name for name in code | earlier_code if earlier_code.get(name) != code.get(name)
        ]
        if changed:
            raise InputError(
                f"{self.folder} holds a different {self.name}: {changed[0]} has changed "
                f"(see {self.path.name}); choose another folder"
            )


def _in_words(versions: object) -> str:
    if not isinstance(versions, dict):
        return "unknown versions"
    return ", ".join(f"{name} {number}" for name, number in versions.items())
