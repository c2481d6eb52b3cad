"""Download, Open and the dialog that previews a recording."""

from collections.abc import Callable
from typing import Any

from shepherdabm.app import files
from shepherdabm.app.opening import Opening
from shepherdabm.app.session import Session
from shepherdabm.app.widgets import Files
from shepherdabm.core.checks import InputError


class Transfers:
    """The run in view is replaced only once its successor has been read and observed."""

    def __init__(self, session: Session, widget: Files, say: Callable[[str], None]) -> None:
        self.session, self.widget, self._say = session, widget, say
        self._arriving: dict[int, bytearray] = {}  # by their places among the picked files
        self._opening: Opening | None = None  # what the dialog shows
        self._opened: Opening | None = None  # the recording in view

    def obey(self, message: dict[str, Any], buffers: list[memoryview]) -> None:
        opening, activity = self._opening, self.session.activity
        match message:
            case {"do": "download"}:
                with activity.doing("Writing the run and its tables"):
                    run = files.zipped(*self.session.keep())
                self.widget.send({"name": "shepherdabm-run.zip"}, [run])
            case {"do": "begin upload"}:
                self._arriving = {}
            case {"do": "upload", "file": int(place)}:
                self._arriving.setdefault(place, bytearray()).extend(buffers[0])
                size = sum(map(len, self._arriving.values()))
                activity.announce({"words": f"Received {size // 10**6} MB"})  # until "read" ends
            case {"do": "read", "files": list(listed)}:
                with activity.doing("Reading"):
                    self._read(listed)
            case {"do": "read again"}:
                self._opening = self._opened
            case {"do": "choose", "name": str(name), "value": str(text)} if opening:
                with activity.doing("Reading"):
                    self._opening = opening.choose(name, text)
            case {"do": "pick dog", "animal": str(animal), "dog": bool(is_dog)} if opening:
                with activity.doing("Reading"):
                    self._opening = opening.pick_dog(animal, is_dog)
            case {"do": "open"} if opening:
                self._open(opening)
            case {"do": "cancel"}:
                self._opening = None
        if self._opening is not opening:
            self.widget.preview = self._opening.preview() if self._opening else {}

    def show(self) -> None:
        if self.session.model:
            self._opened = None
        self.widget.recording = self._opened is not None

    def _read(self, listed: list[tuple[str, int]]) -> None:
        """`listed` has each file's name and size."""
        arrived, self._arriving = self._arriving, {}
        if sum(size for _, size in listed) > files.MAX_UPLOAD:
            raise InputError(
                f"the page opens up to {files.MAX_UPLOAD // 10**6} MB; use shepherdabm observe"
            )
        uploads: files.Uploads = []
        for place, (name, size) in enumerate(listed):
            if len(content := arrived.get(place, b"")) != size:
                raise InputError(f"{name} did not arrive whole; open it again")
            uploads.append((name, content))
        if saved := files.saved_run(uploads):
            self.session.replay(saved)
            self._opened = None
            self._say(f"Replaying {files.title(uploads)}.")
        else:
            self._opening = Opening(uploads).read()
            self._say("")

    def _open(self, opening: Opening) -> None:
        if opening.run is None:
            return
        try:
            self.session.replay(opening.run)
        except InputError as error:
            self._opening = opening.refused(error)
        else:
            self._opening, self._opened = None, opening
            title = files.title(opening.uploads)
            self._say(f"Replaying {title}. The Log says what was read and assumed.")
