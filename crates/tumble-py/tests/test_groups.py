"""A call on several groups gives what it gives for each environment alone, wherever its shapes agree."""

import pickle
from dataclasses import fields

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tumble
from tumble import Draw, Rays, read

# Out of order between the groups, and within them.
ENVS = [3, 0, 4, 2, 1]
ALIKE = [3, 0, 2, 1]
NUMBERS = np.arange(1.0, 6.0)
DOWN = (0, -1, 0)


def world(size, order=1, extra=False):
    """An arm, a box on the floor and a kinematic lift. The order gives the same names other indices."""
    scene = tumble.Scene(gravity=(0, -10, 0), time_step=0.01)
    scene.add_collider("plane", name="floor")
    cube = {"shape": "cuboid", "half_extents": (size,) * 3}
    bodies = {
        "box": {"position": (3, size, 0), "collider": cube},
        "arm": {"position": (-3, 1, 0), "mass": size, "inertia": (size,) * 3},
        "lift": {"position": (0, 5, 0), "kind": "kinematic"},
    }
    for name, keys in list(bodies.items())[::order]:
        scene.add_body(name, **keys)
    if extra:
        scene.add_body("extra", position=(9, size, 0), collider=cube)
    scene.add_joint("revolute", "shoulder", child="arm", direction=(0, 1, 0), articulated=True)
    scene.add_actuator("shoulder", name="motor")
    scene.add("site", name="tip", body="arm", position=(size, 0, 0))
    scene.add("camera", name="front", position=(3, 0.5, 4), resolution=(16, 8 if extra else 12))
    return scene


def stepped(scenes):
    sim = tumble.Simulation(scenes, observe=["contacts", "events"])
    sim.set_parameters(bodies="box", mass=NUMBERS[: sim.num_envs])
    sim.set_state(bodies="box", linear_velocity=NUMBERS[: sim.num_envs, None] * (1, 0, 0))
    sim.step(NUMBERS[: sim.num_envs, None], steps=3)
    return sim


@pytest.fixture(scope="module")
def twins():
    scenes = [(world(0.5), 2), (world(0.3, order=-1), 2), (world(0.4, extra=True), 1)]
    sims = stepped(scenes), stepped(scenes)
    return sims, sims[0].snapshot()


@pytest.fixture
def sims(twins):
    for sim in twins[0]:
        sim.restore(twins[1])
    return twins[0]


@pytest.fixture
def sim(sims):
    return sims[0]


def columns(result):
    if isinstance(result, np.ndarray):
        return {"": result}
    named = (
        result.items()
        if hasattr(result, "items")
        else ((own.name, getattr(result, own.name)) for own in fields(result))
    )
    return {name: own for name, own in named if isinstance(own, np.ndarray)}


def assert_joins(whole, parts):
    for name, column in columns(whole).items():
        assert len(column)
        assert_array_equal(column, np.concatenate([columns(part)[name] for part in parts]), name, strict=True)


def assert_same_bodies(first, second):
    for group in first.groups:
        assert_joins(first.read(group.envs), [second.read(group.envs)])
        assert_joins(first.mass_properties(envs=group.envs), [second.mass_properties(envs=group.envs)])


def points(numbers):
    return np.stack([numbers[:, None] * (0, 0.11, 0) + (3, 0, 0), numbers[:, None] * (0, -1, 0)], axis=1)


READINGS = {
    "at": read.position("box"),
    "rate": read.joint_velocities().noise(0.1),
    "mass": read.parameter("mass", bodies="box"),
}
# Each takes a number for each environment.
QUERIES = {
    "readout": lambda sim, envs, own: sim.readout(READINGS)(envs, keys=own.astype(int)),
    "readout with a seed": lambda sim, envs, own: sim.readout(READINGS)(envs, keys=7),
    "scan": lambda sim, envs, own: sim.readout(
        {"scan": read.ray_distances(Rays((3, 4, 0), DOWN, 9), groups=iter([0]))}
    )(envs),
    "items": lambda sim, envs, own: sim.mass_properties(iter(["box", "arm"]), envs=envs),
    "contacts": lambda sim, envs, own: sim.contacts(envs=envs),
    "forces": lambda sim, envs, own: sim.forces_between([("box", "floor")], kinds=("body", "collider"), envs=envs),
    "rays": lambda sim, envs, own: sim.ray_hits(Rays(points(own) + (0, 9, 0), DOWN), groups=iter([0]), envs=envs),
    "mounted": lambda sim, envs, own: sim.ray_hits(Rays.height_scan((2, 3), 0.1, 9), on="box", upright=True, envs=envs),
    "points": lambda sim, envs, own: sim.point_overlaps(points(own), envs=envs),
    "boxes": lambda sim, envs, own: sim.box_overlaps(points(own), (0.2, 0.2, 0.2), envs=envs),
    "ik": lambda sim, envs, own: sim.solve_ik("tip", own[:, None] * (0, 0, 0.1) + (-2.7, 1, 0), envs=envs),
    "picture": lambda sim, envs, own: sim.render(envs, camera=tumble.Camera(width=16, height=12, follow="box")),
    "camera": lambda sim, envs, own: sim.render(envs, camera="front", size=(8, 8), outputs=("depth", "segmentation")),
}


@pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)
def test_a_query_gives_each_environments_own_answer_in_turn(sim, query):
    assert_joins(query(sim, ENVS, NUMBERS[ENVS]), [query(sim, [env], NUMBERS[[env]]) for env in ENVS])


def test_a_list_repeats_an_environment_that_is_chosen_twice(sim):
    envs, both = [2, 0, 3, 2], [(3, 0.1, 0), (0, -1, 0)]
    assert_joins(sim.point_overlaps(both, envs=envs), [sim.point_overlaps(both, envs=env) for env in envs])


def test_a_mask_takes_values_for_every_environment(sim):
    mask = np.array([0, 1, 0, 1, 1], bool)
    assert_joins(
        sim.point_overlaps(points(NUMBERS), mask=mask), [sim.point_overlaps(points(NUMBERS)[mask], envs=[1, 3, 4])]
    )
    assert sim.readout(READINGS, group=1)(mask=mask & False).at.shape == (0, 3)


def test_state_and_dynamics_need_only_their_shapes_to_agree(sim):
    for query in (sim.read, lambda envs: sim.jacobian("tip", envs=envs), lambda envs: sim.mass_matrix(envs=envs)):
        assert_joins(query(ALIKE), [query([env]) for env in ALIKE])
    state = pickle.loads(pickle.dumps(sim.read(ALIKE)))
    assert_array_equal(state.joint("shoulder").velocity, sim.joint_states("shoulder", envs=ALIKE).velocity)
    with pytest.raises(ValueError, match="groups 0 and 1 differ in body 0: 'box' against 'lift'"):
        state.body("box")
    assert sim.actuators == ("motor",)


def test_events_are_taken_once_from_every_group(sims):
    together, alone = sims
    assert_joins(together.events(envs=ENVS), [alone.events(envs=env) for env in ENVS])
    assert not together.events().env.size


def test_a_readout_names_frozen_environments_by_their_own_indices(sim):
    sim.set_controls(bodies="box", force=(1e17, 0, 0), envs=[4, 1])
    sim.step(steps=3)
    assert sorted(sim.readout(READINGS)(ENVS).faults) == [1, 4]


def test_writes_reach_each_groups_own_items(sims):
    def change(sim, envs):
        own = NUMBERS[envs, None]
        sim.set_next_pose("lift", own * (1, 9, 0), (0, 0, 0, 1), steps=2, envs=envs)
        sim.recompute_mass("box", envs=envs)
        sim.set_state(bodies="box", rotation=(0, 0.6, 0, 0.8), envs=envs)
        sim.set_parameters(bodies="box", sleep={"steps": own[:, 0]}, envs=envs)
        sim.apply_impulse("box", Draw.uniform(0, 99, keys=3), envs=envs)

    together, alone = sims
    change(together, ENVS)
    for env in ENVS:
        change(alone, [env])
    for sim in sims:
        sim.step(steps=2)
    assert_same_bodies(together, alone)
    assert_allclose(together.readout({"at": read.position("lift")})().at[:, 0], NUMBERS, rtol=1e-5)


def test_sleepers_wake_in_every_group(sim):
    def asleep():
        return [bool(sim.read(env).asleep[0, 2 if env in (2, 3) else 0]) for env in range(5)]

    sim.reset()
    sim.set_parameters(bodies="box", sleep={"enabled": True, "steps": 2})
    sim.step(steps=40)
    assert all(asleep())
    sim.wake("box", envs=[4, 0, 3])
    assert asleep() == [False, True, True, False, False]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda sim: sim.set_next_pose(2, (1, 9, 0), (0, 0, 0, 1)), "group 1: .*only a kinematic body"),
        (lambda sim: sim.set_next_pose("lift", [(1, 9, 0)] * 4 + [(np.nan, 0, 0)], (0, 0, 0, 1)), "group 2: "),
        (lambda sim: sim.set_parameters(bodies="box", mass=[9, 9, 9, 9, -1]), "mass"),
        (lambda sim: sim.add_body("new", envs=[3, 4]), "one scene, but the environments are of groups 1 and 2"),
    ],
)
def test_what_one_group_refuses_changes_no_other(sims, call, message):
    with pytest.raises(ValueError, match=message):
        call(sims[0])
    for sim in sims:
        sim.step(steps=2)
    assert_same_bodies(*sims)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda sim: sim.read([0, 4]), ValueError, "groups 0 and 2 differ in body 3: none against 'extra'"),
        (lambda sim: sim.bounds("extra", envs=[4, 2]), KeyError, "group 1: there is no collider 'extra'"),
        (lambda sim: sim.readout({"at": read.position("extra")}), KeyError, "group 0: there is no body 'extra'"),
        (lambda sim: sim.readout({"at": read.position()})(), ValueError, r"0 and 2 .* 'at': \(3, 3\) against \(4, 3\)"),
        (lambda sim: sim.readout(READINGS, group=[0, 2])(), ValueError, "of group 0, 2, not of group 1"),
        (lambda sim: sim.mass_matrix(), ValueError, "groups 0 and 2 differ in the shape of 'mass_matrix'"),
        (lambda sim: sim.render(camera="front"), ValueError, r"0 and 2 .* \(12, 16, 3\) against \(8, 16, 3\)"),
        (lambda sim: sim.set_state(qvel=0, envs=[0, 4]), ValueError, "0 and 2 differ in what the entries of qpos"),
    ],
)
def test_an_error_names_the_item_and_the_groups(sim, call, error, message):
    with pytest.raises(error, match=message):
        call(sim)


def driven(joint):
    scene = world(0.5)
    scene.remove("joint", "shoulder")
    scene.add_joint("revolute", joint, child="arm", direction=(0, 1, 0), articulated=True)
    scene.add("effector", name="hand", site="tip", control="operational_space", tracks_rotation=False)
    return scene


def test_effectors_are_released_in_every_group_but_a_solution_needs_the_same_axes():
    sim = tumble.Simulation([(driven("shoulder"), 2), (driven("elbow"), 2)])
    sim.set_controls(effector_pose=(-3, 1, -0.5, 0, 0, 0, 1))
    sim.release_effectors("hand", envs=[3, 0])
    sim.step(steps=5)
    assert (sim.joint_states(0).position > 1e-3).tolist() == [False, True, True, False]
    with pytest.raises(ValueError, match=r"groups 0 and 1 differ in the axes .*shoulder.* against .*elbow"):
        sim.solve_ik("tip", (-3, 1, 0.5))


def test_particles_are_emitted_and_pinned_in_each_groups_own_sets():
    def scene(order):
        scene = tumble.Scene(gravity=(0, 0, 0))
        scene.add_body("hand", kind="kinematic", linear_velocity=(0, 1, 0))
        scene.add("particle_system", spacing=0.1)
        sheet = {"corner": (0, 0, 0), "sides": [(0.2, 0, 0), (0, 0, 0.2)]}
        sets = {"drops": {"points": [(0, 5, 0)], "spare": 1}, "towel": {"kind": "cloth", "sheet": sheet}}
        for name, keys in list(sets.items())[::order]:
            scene.add("particles", name=name, **keys)
        return scene

    sim = tumble.Simulation([(scene(1), 2), (scene(-1), 3)])
    sim.emit_particles("drops", NUMBERS[:, None, None] * (9, 0, 0), envs=ENVS)
    sim.pin_particles("towel", "hand", where=(NUMBERS != 4)[:, None], envs=ENVS)
    sim.release_particles("towel", envs=[4, 0])
    sim.step(steps=6)
    assert_allclose(sim.particles("drops", envs=ENVS).position[:, 1, 0], 9 * NUMBERS)
    assert_allclose(sim.particles("towel").position[..., 1].mean(axis=1), [0, 0.1, 0, 0.1, 0], atol=1e-4)
    with pytest.raises(ValueError, match="groups 0 and 1 differ in the shape of the particles 0"):
        sim.particles(0)
