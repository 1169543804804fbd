"""Gymnasium environments, and the base class for your own.

envs = gymnasium.make_vec("Tumble/Ant-v0", num_envs=1024)
"""

from ._cart_pole import CartPole
from ._curriculum import Curriculum
from ._panda import PandaPick
from ._planar_robots import HalfCheetah, Hopper, Swimmer, Walker2d
from ._pouring import Pouring
from ._quadruped import Quadruped
from ._random import Random
from ._registry import register
from ._robot_files import model_path
from ._task import Outcome, Task
from ._unitree import G1Flat, Go1Flat, Go1Rough
from ._walkers import Ant, Humanoid

__all__ = [
    "Ant",
    "CartPole",
    "Curriculum",
    "G1Flat",
    "Go1Flat",
    "Go1Rough",
    "HalfCheetah",
    "Hopper",
    "Humanoid",
    "Outcome",
    "PandaPick",
    "Pouring",
    "Quadruped",
    "Random",
    "Swimmer",
    "Task",
    "Walker2d",
    "model_path",
    "register",
]

register("Tumble/CartPole-v0", CartPole, max_episode_steps=500, reward_threshold=475)
register("Tumble/Pouring-v0", Pouring, max_episode_steps=150)
register("Tumble/PandaPick-v0", PandaPick, max_episode_steps=150)
for _each in (Ant, Humanoid, Hopper, Walker2d, HalfCheetah, Swimmer, Quadruped, Go1Flat, Go1Rough, G1Flat):
    register(f"Tumble/{_each.__name__}-v0", _each, max_episode_steps=1000)
