"""An argument of a plausible but wrong type gets an error that names it."""

import numpy as np
import pytest

import tumble
from tumble import Camera, Rays, Scene, Simulation, Snapshot
from tumble.envs import Ant, CartPole, Pouring, Quadruped, Task, register

DOWN = Rays((0, 5, 0), (0, -1, 0))


@pytest.mark.parametrize("number", [5, np.int64(5), 5.0, np.float32(5), np.array(5), 0.01, 0, True], ids=repr)
def test_a_lone_number_is_not_taken_as_the_actions(sim, number):
    with pytest.raises(TypeError, match=f"steps={int(number)}" if number % 1 == 0 else "steps= counts"):
        sim.step(number)
    assert sim.steps == 0


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda scene: Task([(scene, 2)]), "one Scene, not a list of groups"),
        (lambda scene: Task("ant.xml"), "scene must be a tumble.Scene"),
        (lambda scene: Task(scene, camera="track"), r"Camera\(follow='track'\)"),
        (lambda scene: Task(scene, action_space=(3,)), "action_space must be"),
        (lambda scene: Task(scene, keyframe=0), "keyframe must be"),
        (lambda scene: Ant(healthy_reward="1"), "healthy_reward must"),
        (lambda scene: Quadruped("4"), "num_envs must be"),
        (lambda scene: Pouring(2.0), "num_envs must be"),
        (lambda scene: register("Mine-v0", "module:Task"), "task must be a subclass"),
        (lambda scene: Simulation(scene, observe=True), "observe must be"),
        (lambda scene: Simulation(scene, schedule=1), "schedule must be"),
        (lambda scene: Simulation(scene, start=np.zeros(3)), "start must be a dict"),
        (lambda scene: Simulation(scene, every_feature="false"), "every_feature must be a bool"),
        (lambda scene: scene.add_assembly("robot", "go1.xml"), "contents must be a tumble.Scene"),
        (lambda scene: scene.add_assembly(1, Scene()), "name must be a str"),
        (lambda scene: scene.update("body", ["ball", "box"], mass=1), "body ind"),
        (lambda scene: scene.add_body("twin", collider=["ball"]), "collider must be a dict"),
        (lambda scene: scene.bodies.matching(["a*"]), "pattern must be a str"),
        (lambda scene: scene.save(None), "path must be a path"),
        (lambda scene: Scene.from_dict([]), "tables must be a dict"),
        (lambda scene: Scene.from_toml(b"version = 1"), "text must be a str"),
        (lambda scene: tumble.load(scene), "path must be a path"),
        (lambda scene: tumble.load(__file__, base=True), "base must be a str"),
        (lambda scene: Snapshot("saved.bin"), "Snapshot.load"),
        (lambda scene: Snapshot.from_bytes("saved.bin"), "data must be bytes"),
        (lambda scene: Rays.height_scan(5, 0.1, 9), "counts must be"),
    ],
)
def test_a_constructor_or_a_scene_names_the_argument(scene, call, words):
    with pytest.raises(TypeError, match=words):
        call(scene)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda sim: sim.render(size=(8, 8)), "size, outputs and shadows are for the scene's cameras"),
        (lambda sim: sim.render(camera={"width": 8}), "camera must be a tumble.Camera, not dict"),
        (lambda sim: sim.render(camera=Camera(distance="far")), "distance must"),
        (lambda sim: sim.reset(keyframe=0), "keyframe must be a str"),
        (lambda sim: sim.copy_env([0, 1], 2), "one environment is needed"),
        (lambda sim: sim.forces_between(("ball", "box")), "each of pairs must be a pair"),
        (lambda sim: sim.ray_hits(DOWN, groups=1), "groups must be a list"),
        (lambda sim: sim.set_friction_model(None), "model must be one of"),
        (lambda sim: sim.wake(["ball", None]), "each body of a list"),
        (lambda sim: sim.observe(5), "observe must be"),
    ],
)
def test_a_simulation_names_the_argument(sim, call, words):
    with pytest.raises(TypeError, match=words):
        call(sim)


def test_a_task_names_what_its_methods_got_wrong():
    class Bare(CartPole):
        def score(self, before, state, actions):
            return np.ones(self.num_envs)

    envs = Bare(2)
    with pytest.raises(TypeError, match="options must be a dict"):
        envs.reset(options=[True, False])
    envs.reset()
    with pytest.raises(TypeError, match="score gives must be an Outcome"):
        envs.step(np.zeros((2, 1)))
