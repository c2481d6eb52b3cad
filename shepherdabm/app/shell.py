"""What Solara serves. It is light, so that a browser can load its scripts while the page's code loads."""

from typing import Any

import solara


@solara.component
def Page() -> None:
    from shepherdabm.app import page

    page.Page()


@solara.component
def Layout(children: Any = ()) -> None:
    """In place of Solara's own, which adds an app bar and margins."""
    solara.Div(children=list(children))
