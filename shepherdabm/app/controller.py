"""Joins one browser's session to its widgets: messages come in, and views go out."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from time import perf_counter
from typing import Any

import solara

from shepherdabm.app import links, views
from shepherdabm.app.session import Session
from shepherdabm.app.tools import Tools
from shepherdabm.app.transfers import Transfers
from shepherdabm.app.widgets import Busy, Field, Files, Keeper, Panels, Player
from shepherdabm.core.checks import InputError
from shepherdabm.core.user_code import explain

PANEL_INTERVAL = 0.12  # seconds; text that changes faster cannot be read
LINK_INTERVAL = 0.5  # seconds of playing that a reload may lose
REBUILD_SLICE = 0.25  # seconds


class Controller:
    """All of it runs on the one thread that serves this browser, so nothing needs a lock."""

    def __init__(self, session: Session | None = None, **options: Any) -> None:
        self.session = session or Session(**options)
        self.field, self.player = Field(), Player()
        self.panels, self.files, self.busy = Panels(), Files(), Busy()
        self.session.activity.announce = partial(setattr, self.busy, "job")
        self.keeper, self.transfers = Keeper(), Transfers(self.session, self.files, self.say)
        self.tools = Tools(self.session, self.field, self.acting)
        self.widgets = self.field, self.player, self.panels, self.files, self.keeper, self.busy
        for widget in self.widgets:
            widget.on_msg(self._obey)
        # Solara's own controls follow these. They do not change with every step.
        self.message = solara.Reactive(("", False))  # the text, and whether it is a refusal
        self.target: solara.Reactive[int | str | None] = solara.Reactive(None)  # of the sliders
        self.live = solara.Reactive(True)
        self.revision = solara.Reactive(0)  # with each one, they read the session again
        self._panels_due = self._link_due = 0.0
        self.show()

    def close(self) -> None:
        for widget in self.widgets:
            widget.close()

    def say(self, text: str, *, refusal: bool = False) -> None:
        self.message.set((text, refusal))

    @property
    def refused(self) -> bool:
        """Whether the latest act was."""
        return self.message.peek()[1]

    @contextmanager
    def acting(self, done: str = "") -> Iterator[None]:
        """Do what the user asked and show the result, or else say why not."""
        with self._explaining():
            yield
            self.say(done)
        self.show()
        self.revision.value += 1

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        """Whatever goes wrong becomes a message, and the page goes on."""
        try:
            yield
        except InputError as error:
            self.say(f"Nothing was changed: {error}.", refusal=True)
        except MemoryError:
            self.say("There is not enough memory for that.", refusal=True)
        except Exception as error:
            logging.getLogger(__name__).exception("the page could not do what was asked")
            self.say(f"That went wrong: {explain(error)}.", refusal=True)

    def show(self, *, playing: bool = False) -> None:
        session = self.session
        if not self.field.view or self.field.view["run"] != session.run:
            self.field.walls = views.walls(session)
            self.field.colourings = views.colourings(session)
            self.panels.markers = views.marker_words(session)
            self.panels.ids = [*map(str, session.saved.tracks.ids)]
            self.target.set(None)
            self.revision.value += 1
        self.live.set(bool(session.model and session.model.running and not session.rebuilding))
        self.field.view = views.field_view(session)
        self.player.view = views.player_view(session) | {"rebuilding": bool(session.rebuilding)}
        self.transfers.show()
        if not playing or session.ended or perf_counter() >= self._link_due:
            self.keeper.link = links.describe(session)
            self._link_due = perf_counter() + LINK_INTERVAL
        if not playing or session.ended or perf_counter() >= self._panels_due:
            self.tools.show()
            self.panels.view = views.panels_view(session)
            self._panels_due = perf_counter() + PANEL_INTERVAL

    def restart(self, done: str, **options: Any) -> None:
        with self.acting(done):
            self.session.restart(**options)

    def change(self, agents: list[Any], **values: Any) -> None:
        with self.acting():
            self.session.change(agents, **values)

    def _obey(self, widget: Any, message: dict[str, Any], buffers: list[memoryview]) -> None:
        with self._explaining():
            self.session.follow_model()
            if widget is self.files:
                self.transfers.obey(message, buffers)
            else:
                self._do(message, buffers)
        with self._explaining():
            self.show(playing=bool(message.get("playing")))
        if message.get("answer"):
            widget.send({})

    def _do(self, message: dict[str, Any], buffers: list[memoryview]) -> None:
        session = self.session
        match message:
            case {"tool": str()}:
                self.tools.obey(message, buffers)
            case {"do": "restore", "link": str(link)}:
                self._restore(link)
            case {"do": "rebuild"} if session.rebuilding:
                self._rebuild()
            case {"do": "advance" | "seek"} if session.rebuilding:
                pass
            case {"do": "advance", "steps": int(steps)}:
                self._advance(steps, bool(message.get("playing")))
            case {"do": "seek", "frame": int(frame)}:
                session.seek(frame)
            case {"do": "reset"} if session.model:
                self.restart("")
            case {"do": "reset"}:
                session.seek(0)
            case {"do": "refresh"}:  # on pausing; an agent's own code may have set a parameter
                self.revision.value += 1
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

    def _advance(self, steps: int, playing: bool) -> None:
        with self._simulating():
            self.session.advance(steps, playing=playing)

    @contextmanager
    def _simulating(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # a user's own sheep or dog may raise anything
            self.session.stop()
            cause = error if isinstance(error, InputError) else explain(error)
            self.say(f"The run cannot go on: {cause}.", refusal=True)

    def _restore(self, link: str) -> None:
        if not link:
            self.say("The page keeps no opened file over a reload. Open it again to go on.")
            return
        try:
            links.restore(self.session, link)
        except InputError as error:
            self.player.send({"pause": True})
            self.keeper.send({"refused": True})
            self.say(f"That run cannot be reopened: {error!s:.400}.", refusal=True)
        else:
            self.say("Bringing the run back. Reset stops this.")

    def _rebuild(self) -> None:
        session = self.session
        with self._simulating():
            session.rebuild(REBUILD_SLICE)
            if not session.rebuilding:
                self.say(f"The run is back at step {session.frame:,}.")
                self.revision.value += 1

    def _select(self, sheep: int) -> None:
        self.session.selected, self.session.tab = sheep % self.session.analysis.n_sheep, "sheep"
        self.target.set(self.session.selected)
