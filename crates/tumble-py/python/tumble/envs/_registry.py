"""Tasks in Gymnasium's registry."""

from dataclasses import dataclass
from typing import Any

import gymnasium

from .._arguments import as_text
from ._single import Single
from ._task import Task, check_task_class
from ._vector import Vector


@dataclass(frozen=True)
class _Maker:
    task: type[Task]

    @property
    def metadata(self) -> dict[str, Any]:
        """`gymnasium.make` looks here for the render modes."""
        return self.task.metadata

    def __call__(self, **options: Any) -> Single:
        return Single(self.task(num_envs=1, **options))


@dataclass(frozen=True)
class _VectorMaker:
    task: type[Task]

    def __call__(self, num_envs: int = 1, shards: int | None = None, **options: Any) -> Vector:
        if shards is None:
            return self.task(num_envs=num_envs, **options)
        from ..sharding import ShardedEnv

        return ShardedEnv(self.task, num_envs, shards, **options)


def register(
    id: str, task: type[Task], *, max_episode_steps: int | None = None, reward_threshold: float | None = None
) -> None:
    """Makes a task known to `gymnasium.make_vec` and `gymnasium.make`, which pass their keywords to its constructor.

    With the keyword `shards`, `make_vec` spreads the batch over that many Ray workers.
    """
    check_task_class(task)
    gymnasium.register(
        as_text("id", id),
        entry_point=_Maker(task),
        vector_entry_point=_VectorMaker(task),
        max_episode_steps=max_episode_steps,
        reward_threshold=reward_threshold,
    )
