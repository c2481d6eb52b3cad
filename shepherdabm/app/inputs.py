"""The side bar's inputs. Each shows the value that it is given, and keeps no copy of it."""

from collections.abc import Callable
from statistics import fmean
from typing import Any, NamedTuple

import solara
from reacton.ipyvue import use_event
from solara import v

STEP = 0.05
COMPACT: dict[str, Any] = {"dense": True, "hide_details": True, "outlined": True}


class Scale(NamedTuple):
    words: str
    high: float
    tip: str
    low: float = 0


def heading(title: str, hint: str) -> None:
    v.Html(tag="h2", children=[title, v.Html(tag="span", class_="hint", children=[hint])])


def choose(
    label: str, options: dict[Any, str], value: Any, act: Callable[[Any], Any], **more: Any
) -> None:
    def chosen(new: Any) -> None:
        if new is not None and new != value:
            act(new)

    items = [{"value": key, "text": text} for key, text in options.items()]
    v.Select(label=label, items=items, v_model=value, on_v_model=chosen, **COMPACT, **more)


@solara.component
def Slider(scale: Scale, values: list[float], act: Callable[[float], Any], disabled: bool) -> None:
    """`values` are those of all whom it acts on. If they differ, it stands at their mean."""
    low, high = min(values, default=scale.low), max(values, default=scale.low)
    place = _notch(max(fmean(values or [0]), scale.low))
    shown, tip = f"{low:.2f}" if values else "–", scale.tip
    if low != high:
        shown, tip = "varies", f"{tip}. They now have from {low:.2f} to {high:.2f}"
    end = solara.use_ref(scale.high)
    end.current = max(end.current, _notch(high))  # it never shrinks under the pointer

    def moved(new: float) -> None:
        if new != place:
            act(new)

    with solara.Div(classes=["slider"], attributes={"title": tip}):
        solara.Text(scale.words)
        v.Slider(
            v_model=place,
            on_v_model=moved,
            min=scale.low,
            max=end.current,
            step=STEP,
            dense=True,
            hide_details=True,
            disabled=disabled,
            attributes={"aria-label": scale.words},
        )
        solara.Text(shown, classes=["value", "varies"] if low != high else ["value"])


def _notch(value: float) -> float:
    """A slider that is put between two notches moves to one, and reports it as the user's move."""
    return round(round(value / STEP) * STEP, 2)


@solara.component
def Entry(
    label: str,
    value: str,
    act: Callable[[str], bool],
    withdraw: Callable[[], None],
    placeholder: str = "",
    disabled: bool = False,
) -> None:
    """A text box that acts on Enter, or on leaving it. `act` says whether the text was taken.

    What is typed stays until it is taken, or the run's own value changes. Typing that value again
    withdraws a refusal.
    """
    draft: solara.Reactive[str | None] = solara.use_reactive(None)
    refused = solara.use_reactive(False)

    def settle() -> None:
        draft.value, refused.value = None, False

    def typed(text: Any) -> None:
        draft.value = None if text == value else text or ""

    def entered(*event: Any) -> None:
        text = event[-1] or ""
        if text.strip() == value:
            if refused.value:
                withdraw()
            settle()
        elif act(text.strip()):
            settle()
        else:
            typed(text)
            refused.value = True

    solara.use_effect(settle, [value])
    box = v.TextField(
        label=label,
        v_model=value if draft.value is None else draft.value,
        on_v_model=typed,
        placeholder=placeholder,
        error=refused.value,
        disabled=disabled,
        **COMPACT,
    )
    use_event(box, "change", entered)
