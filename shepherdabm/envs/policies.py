"""From a trained policy to a Dog."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import Choice, InputError
from shepherdabm.dynamics import State
from shepherdabm.envs.spaces import observations, read_actions
from shepherdabm.herding.dog import DOG_TYPES, Dog

SHOWN = 10  # metres ahead of it, at which its aim is drawn


class PolicyDog(Dog):
    """Sees what an environment would show it, and runs straight where its policy says."""

    act: ClassVar[Callable[[Array], Any]]
    sees_belief = False

    def aim(self, flock: Array) -> tuple[str, complex]:
        state = State(*(values[None] for values in self.model.state))
        seen = observations(state, self.goal, [self.belief] if self.sees_belief else [])
        action = type(self).act(seen[0, self.index])
        self._direction = read_actions(f"the action of {type(self).__name__}", action).item()
        return "following its policy", self.point + SHOWN * complex(np.sign(self._direction))

    def _course(self, point: complex, aim: complex) -> complex:
        return self._direction


del DOG_TYPES[PolicyDog.__name__]  # it has no policy, so nobody should be offered it


def as_dog(policy: Any, name: str = "Learned", *, belief: bool = False) -> type[Dog]:
    """A class to give as `dog` to a model or a batch.

    Args:
        policy: A function from one observation to an action, or a Stable-Baselines3 model or its
            `predict`, which is then asked for its most likely action.
        name: What tables, the page and the command call it.
        belief: As in the environment that it was trained in.
    """
    if not (isinstance(name, str) and name.isidentifier()):
        raise InputError(f"a dog's name must be one word, not {name!r}")
    if name in DOG_TYPES and not issubclass(DOG_TYPES[name], PolicyDog):
        raise InputError(f"there is already a dog called {name}; give another name")
    if getattr(policy, "__name__", None) == "predict":
        policy = getattr(policy, "__self__", policy)
    if not (callable(policy) or hasattr(policy, "predict")):
        raise InputError(f"a policy must be a function or have predict, not {policy!r:.60}")
    members = _members(policy) | {
        "sees_belief": Choice((True, False)).check("belief", belief),
        "__module__": "__main__",  # as the user's own class, so a batch notices another policy
    }
    return type(name, (PolicyDog,), members)


def _members(policy: Any) -> dict[str, Any]:
    """The class's `act`, and what a batch needs to tell this policy from another."""
    if not hasattr(policy, "predict"):
        return {"act": staticmethod(policy)}
    # The network alone, because a trainer's logs and environments cannot be sent to workers.
    network = policy.policy if hasattr(getattr(policy, "policy", None), "predict") else policy
    if not hasattr(network, "state_dict"):
        return {"act": staticmethod(partial(_predict, network))}
    # PyTorch's pickles differ from one load to the next. A batch does not look into this lambda,
    # and compares the weights instead.
    weights = {name: values.cpu().numpy() for name, values in network.state_dict().items()}
    return {"act": staticmethod(lambda seen: _predict(network, seen)), "weights": weights}


def _predict(policy: Any, seen: Array) -> Any:
    trained = getattr(policy, "observation_space", seen).shape
    if trained != seen.shape:
        raise InputError(
            f"the policy takes observations of shape {trained}, not {seen.shape}; "
            "n_sheep, n_dogs and belief must be as in its training"
        )
    return policy.predict(seen, deterministic=True)[0]
