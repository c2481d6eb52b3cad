"""Joins one browser's session to its widgets: messages come in, and views go out."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Any

import solara

from shepherdabm.app import files, views
from shepherdabm.app.session import Session
from shepherdabm.app.widgets import Field, Files, Panels, Player
from shepherdabm.core.checks import InputError

PANEL_INTERVAL = 0.12  # seconds; text that changes faster cannot be read


class Controller:
    """All of it runs on the one thread that serves this browser, so nothing needs a lock."""

    def __init__(self, **options: Any) -> None:
        self.session = Session(**options)
        self.field, self.player = Field(), Player()
        self.panels, self.files = Panels(), Files()
        self.widgets = self.field, self.player, self.panels, self.files
        for widget in self.widgets:
            widget.on_msg(self._obey)
        # Solara's own controls follow these. They do not change with every step.
        self.message = solara.Reactive(("", False))  # the text, and whether it is a refusal
        self.target: solara.Reactive[int | str | None] = solara.Reactive(None)  # of the sliders
        self.run = solara.Reactive(self.session.run)
        self.live = solara.Reactive(True)
        self.flags = ""  # for reading files
        self._uploads: dict[str, bytearray] = {}  # on their way
        self._opened: dict[str, bytearray] = {}
        self._panels_due = 0.0
        self.show()

    def close(self) -> None:
        for widget in self.widgets:
            widget.close()

    @contextmanager
    def acting(self, done: str = "") -> Iterator[None]:
        """Do what the user asked and show the result, or else say why not."""
        try:
            yield
        except InputError as error:
            self.message.set((f"Nothing was changed: {error}.", True))
        except MemoryError:
            self.message.set(("There is not enough memory for that.", True))
        else:
            self.message.set((done, False))
        self.show()

    def show(self, *, playing: bool = False) -> None:
        session = self.session
        if not self.field.view or self.field.view["run"] != session.run:
            self.field.walls = views.walls(session)
            self.field.colourings = views.colourings(session)
            self.panels.markers = views.marker_words(session)
            self.target.set(None)
            self.run.set(session.run)
        self.live.set(bool(session.model and session.model.running))
        self.field.view = views.field_view(session)
        self.player.view = views.player_view(session)
        if not playing or session.ended or perf_counter() >= self._panels_due:
            self.panels.view = views.panels_view(session)
            self._panels_due = perf_counter() + PANEL_INTERVAL

    def restart(self, done: str, **options: Any) -> None:
        with self.acting(done):
            self.session.restart(**options)
            self._opened = {}

    def _obey(self, widget: Any, message: dict[str, Any], buffers: list[memoryview]) -> None:
        session = self.session
        match message:
            case {"do": "advance", "steps": int(steps)}:
                self._advance(steps, bool(message.get("playing")))
            case {"do": "seek", "frame": int(frame)}:
                session.seek(frame)
            case {"do": "reset"} if session.model:
                self.restart("")
            case {"do": "reset"}:
                session.seek(0)
            case {"do": "colour", "by": str(by)}:
                session.colour_by = by
            case {"do": "older"}:
                session.log_pages += 1
            case {"do": "tab", "tab": str(tab)}:
                session.tab = tab
            case {"do": "select", "sheep": int(sheep)}:
                self._select(sheep)
            case {"do": "select", "by": int(by)}:
                self._select(0 if session.selected is None else session.selected + by)
            case {"do": "download"}:
                self._download(widget)
            case {"do": "upload", "name": str(name)}:
                self._uploads.setdefault(name, bytearray()).extend(buffers[0])
            case {"do": "open", "bytes": int(size)}:
                self._open(size)
        self.show(playing=bool(message.get("playing")))
        if message.get("answer"):
            widget.send({})

    def _advance(self, steps: int, playing: bool) -> None:
        try:
            self.session.advance(steps, playing=playing)
        except (InputError, MemoryError) as error:
            self.session.stop()
            self.message.set((f"The run cannot go on: {str(error) or 'memory is full'}.", True))

    def _download(self, widget: Any) -> None:
        try:
            widget.send({"name": "shepherdabm-run.zip"}, [files.zipped(*self.session.keep())])
        except InputError as error:
            self.message.set((f"The run cannot be saved: {error}.", True))

    def _select(self, sheep: int) -> None:
        self.session.selected, self.session.tab = sheep % self.session.analysis.n_sheep, "sheep"
        self.target.set(self.session.selected)

    def reopen(self, flags: str) -> None:
        """Read the latest files with these options."""
        self.flags = flags
        if self._opened:
            source = (
                next(iter(self._opened)) if len(self._opened) == 1 else f"{len(self._opened)} files"
            )
            with self.acting(f"Replaying {source}. The Log says what was read and assumed."):
                self.session.replay(files.opened(self._opened, flags))

    def _open(self, size: int) -> None:
        self._opened, self._uploads = self._uploads, {}
        if size > files.MAX_UPLOAD:
            self.message.set(
                (
                    f"The page opens up to {files.MAX_UPLOAD // 10**6} MB; use shepherdabm observe.",
                    True,
                )
            )
        self.reopen(self.flags)
