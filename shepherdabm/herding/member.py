"""What sheep, dogs and the observer share: whatever is done to one either acts or is refused."""

from typing import Any, ClassVar

import mesa

from shepherdabm.core.checks import Choice, InputError, Range


class Member(mesa.Agent):
    """An agent that the model moves, and that is there for the whole run.

    Attributes:
        parameters: The attributes that can be set during a run, and the values that each takes.
        fixed: Those that cannot.
        label: What the log of changes calls it.
    """

    parameters: ClassVar[dict[str, Range | Choice]] = {}
    fixed: ClassVar[frozenset[str]] = frozenset({"step", "advance", "position", "index", "label"})
    label: int | str

    def __init__(self, model: Any, **start: Any) -> None:
        """`start` has the first values of parameters and of fixed attributes."""
        if hasattr(model, "datacollector"):
            raise InputError(
                f"a {type(self).__name__} cannot join a run; the model makes its own agents, "
                "as n_sheep and n_dogs say"
            )
        super().__init__(model)
        self.__dict__.update(start)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self.parameters:
            value = self.parameters[name].check(name, value)
            self.model.log.add(self.label, name, value)
            self.on_change(name, value)
        elif name in self.fixed or (name == "pos" and value is not None):
            raise InputError(
                f"{name} cannot be set on a {type(self).__name__}; "
                f"during a run you can set {', '.join(self.parameters)}"
            )
        if name != "pos":  # which Mesa starts as None
            super().__setattr__(name, value)

    def on_change(self, name: str, value: Any) -> None:
        """Pass on a parameter's new value, if anything else holds it."""

    @property
    def position(self) -> Any:
        """(x, y) now, as an array that is safe to record. The observer stands nowhere."""
        return None

    @property
    def pos(self) -> tuple[float, float] | None:
        """The same as a tuple, where Mesa's own tools look for it."""
        return None if (position := self.position) is None else tuple(position.tolist())

    def remove(self) -> None:
        if self.model.running:
            raise InputError(f"a {type(self).__name__} cannot be removed until the run is over")
        super().remove()

    def check_made(self) -> None:
        if "label" not in vars(self):
            name = type(self).__name__
            raise InputError(f"{name}.__init__ must pass its arguments to super().__init__")

    @classmethod
    def check_rule(cls, instead: str) -> None:
        """Refuse a subclass whose rule is in a method that the model never calls."""
        for name in ("step", "advance"):
            if getattr(cls, name) is not getattr(mesa.Agent, name):
                raise InputError(
                    f"the model moves everyone at once and never calls {cls.__name__}.{name}; "
                    f"write the rule as {instead}"
                )
