"""Gymnasium environments, and the base class for your own.

envs = gymnasium.make_vec("Tumble/Ant-v0", num_envs=1024)
"""

from ._cart_pole import CartPole
from ._pouring import Pouring
from ._quadruped import Quadruped
from ._random import Random
from ._registry import register
from ._task import Outcome, Task
from ._walkers import Ant, Humanoid

__all__ = ["Ant", "CartPole", "Humanoid", "Outcome", "Pouring", "Quadruped", "Random", "Task", "register"]

register("Tumble/CartPole-v0", CartPole, max_episode_steps=500, reward_threshold=475)
register("Tumble/Ant-v0", Ant, max_episode_steps=1000)
register("Tumble/Humanoid-v0", Humanoid, max_episode_steps=1000)
register("Tumble/Quadruped-v0", Quadruped, max_episode_steps=1000)
register("Tumble/Pouring-v0", Pouring, max_episode_steps=150)
