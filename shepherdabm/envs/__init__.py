"""Learning environments on the model's own step. Importing this registers them with Gymnasium."""

try:
    import gymnasium
    import pettingzoo  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"shepherdabm.envs needs {error.name}: pip install 'shepherdabm[rl]'", name=error.name
    ) from None

from shepherdabm.envs.policies import as_dog
from shepherdabm.envs.single import HerdingEnv
from shepherdabm.envs.team import TeamEnv
from shepherdabm.envs.vector import HerdingVectorEnv

__all__ = ["HerdingEnv", "HerdingVectorEnv", "TeamEnv", "as_dog", "parallel_env"]

parallel_env = TeamEnv  # PettingZoo's name for it

gymnasium.register(
    "shepherdabm/Herding-v0",
    entry_point="shepherdabm.envs:HerdingEnv",
    vector_entry_point="shepherdabm.envs:HerdingVectorEnv",
)
