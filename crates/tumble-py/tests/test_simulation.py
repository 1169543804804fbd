"""Each call against a closed form."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tumble

QUARTER_TURN = np.array([0, np.sqrt(0.5), 0, np.sqrt(0.5)])


def test_arrays_are_by_environment_and_item(sim):
    sim.set_parameters(gravity=[[0, -g, 0] for g in (1, 2, 3, 4)])
    sim.step([[-1], [0], [0.5], [9]], steps=50)
    state = sim.read()
    assert state.position.shape == (4, 3, 3)
    assert_allclose(state.body("ball").linear_velocity[:, 1], [-0.5, -1, -1.5, -2], rtol=1e-4)
    # The gear is 3, the inertia 2, and actions stop at 1.
    assert_allclose(state.joint("shoulder").velocity, [-0.75, 0, 0.375, 0.75], atol=1e-4)
    assert_allclose(state.joint_efforts[:, 0], [-3, 0, 1.5, 3], atol=1e-4)
    assert_allclose(state.sensor("angle"), state.joint_positions, atol=1e-6)
    assert_allclose(state.contact_forces[:, 1, 1], [4, 8, 12, 16], rtol=0.01)
    assert_array_equal(sim.read([3, 1, 3]).position, state.position[[3, 1, 3]])
    assert (sim.steps, state.steps.tolist()) == (50, [50] * 4)


def test_arrays_that_are_held_or_were_given_stay_apart(sim):
    held, force = sim.read(), np.full((4, 3), 2, np.float32)
    before = held.position.copy()
    sim.set_controls(bodies="ball", force=force)
    force[:] = 1e6
    sim.step(steps=10)
    assert_allclose(sim.read().body("ball").linear_velocity[:, 0], 0.1, rtol=1e-4)
    assert_array_equal(held.position, before)
    held.position[:] = 0
    assert sim.read().position.any()


def test_masks_and_lists_choose_environments(sim):
    mask = np.array([True, False, False, True])
    sim.set_state(bodies="ball", position=[[0, y, 0] for y in (10, 11, 12, 13)], mask=mask)
    sim.set_state(bodies=["ball"], linear_velocity=[[[1, 0, 0]], [[2, 0, 0]]], envs=[2, 1])
    ball = sim.read().body("ball")
    assert (ball.position[:, 1].tolist(), ball.linear_velocity[:, 0].tolist()) == ([10, 3, 3, 13], [0, 2, 1, 0])
    sim.reset([0, 1], keyframe="high")
    sim.reset(mask=[False, False, False, True])
    assert sim.read().body("ball").position[:, 1].tolist() == [7, 7, 3, 3]


def test_qpos_and_qvel_follow_mujoco(sim):
    sim.set_state(bodies="ball", rotation=QUARTER_TURN, angular_velocity=(1, 0, 0))
    state = sim.read()
    assert_allclose(state.qpos[0, :7], [0, 3, 0, np.sqrt(0.5), 0, np.sqrt(0.5), 0], atol=1e-6)
    assert_allclose(state.qvel[0, 3:6], [0, 0, 1], atol=1e-6)
    sim.reset()
    sim.set_state(qpos=state.qpos, qvel=state.qvel[0])
    assert_allclose(sim.read().angular_velocity, state.angular_velocity, atol=1e-6)


def test_parameters_outlast_a_reset(sim):
    sim.set_parameters(bodies="ball", mass=[1, 2, 4, 8], friction=np.array([0, 0.1, 0.2, 0.4])[:, None])
    sim.reset()
    assert_allclose(sim.mass_properties("ball").mass, [1, 2, 4, 8])
    sim.apply_impulse(["ball", "box"], (8, 0, 0))
    sim.step(steps=25)
    speeds = sim.read().linear_velocity[..., 0]
    assert_allclose(speeds[:, 0], [8, 4, 2, 1], rtol=1e-5)
    assert_allclose(speeds[:, 1], [2, 1.75, 1.5, 1], atol=0.02)


def test_an_impulse_at_a_point_spins(sim):
    sim.apply_impulse("ball", (0, 0, 1), point=(0.5, 3, 0))
    assert_allclose(sim.read(0).body("ball").angular_velocity, [[0, -0.5 / (0.4 * 2 * 0.25), 0]], atol=1e-5)


def test_contacts_events_and_sensors(sim):
    sim.step(steps=30)
    contacts, events = sim.contacts(envs=[1, 2]), sim.events(envs=3)
    assert (contacts.env.tolist(), np.sort(contacts.bodies).tolist()) == ([1, 2], [[-1, 1]] * 2)
    assert_allclose(np.abs(contacts.force[:, 1]), 40, rtol=0.01)
    assert (events.env.tolist(), events.begins.tolist()) == ([3], [True])
    assert_allclose(sim.forces_between([("box", "floor")], kinds=("body", "collider"))[..., 1], 40, rtol=0.01)
    assert_allclose(sim.imu_readings("chip").acceleration, [[0, 10, 0]] * 4, atol=0.05)
    assert_allclose(sim.accelerations("ball").linear, [[0, -10, 0]] * 4, atol=0.01)
    assert_allclose(sim.joint_forces("shoulder").force, [[0, 10, 0]] * 4, atol=0.01)
    assert sim.joints_enabled().all()
    assert (sim.merged_groups().leader == -1).all()


def test_rays_points_and_boxes(sim):
    sim.set_parameters(colliders="skin", radius=[0.1, 0.2, 0.3, 0.4])
    hits = sim.ray_hits(tumble.Rays([[0, 5, 0], [9, 5, 0], [9, 5, 0]], [[0, -1, 0], [0, -1, 0], [0, 1, 0]]))
    assert_allclose(hits.distance, [[2 - radius, 5, np.inf] for radius in (0.1, 0.2, 0.3, 0.4)], rtol=1e-5)
    assert hits.body[0].tolist() == [0, -1, -1]
    scan = sim.ray_hits(tumble.Rays.height_scan((3, 2), 0.1, 10), on="ball")
    assert_allclose(scan.distance, np.full((4, 2, 3), 3), rtol=1e-5)
    assert sim.point_overlaps([[0, 3.25, 0]]).env.tolist() == [2, 3]
    assert sim.box_overlaps([[3, 1.2, 0]], (0.3, 0.3, 0.3), envs=0).body.tolist() == [1]
    bounds = sim.bounds("skin")
    assert (bounds.max[:, 0] >= np.float32([0.1, 0.2, 0.3, 0.4])).all() and (bounds.max[:, 0] < 0.5).all()


def test_a_kinematic_body_reaches_its_next_pose(sim):
    sim.set_state(bodies="ball", kind="kinematic")
    sim.set_next_pose("ball", (1, 4, 0), QUARTER_TURN, steps=5)
    sim.step(steps=8)
    state = sim.read()
    assert_allclose(state.body("ball").position, [[1, 4, 0]] * 4, atol=1e-5)
    assert state.kind[0].tolist() == ["kinematic", "dynamic", "dynamic"]


def test_a_snapshot_gives_the_same_future(sim, tmp_path):
    sim.step([[1], [0], [-1], [0.5]], steps=20)
    sim.snapshot().save(tmp_path / "saved")
    saved, twin = pickle.loads(pickle.dumps(tumble.Snapshot.load(tmp_path / "saved"))), pickle.loads(pickle.dumps(sim))
    sim.step(steps=70)
    future = sim.read().qpos
    sim.restore(saved)
    for each in (sim, twin):
        each.step(steps=70)
        assert_array_equal(each.read().qpos, future)
    sim.copy_env(2, [0])
    assert_array_equal(sim.read().qpos, future[[2, 1, 2, 3]])


def test_snapshots_and_lists_follow_the_order_of_the_environments(sim):
    def heights(sim):
        return sim.read().body("ball").position[:, 1].tolist()

    sim.step(steps=30)
    sim.set_state(bodies="ball", position=[[0, y, 0] for y in (10, 11, 12, 13)])
    saved = pickle.loads(pickle.dumps(sim.snapshot([3, 1])))
    sim.restore(saved, [3, 1])
    assert (saved.envs, heights(sim)) == ([3, 1], [10, 11, 12, 13])
    assert heights(tumble.Simulation.from_snapshot(saved)) == [13, 11]
    assert sim.contacts(envs=[2, 0, 2]).env.tolist() == [2, 0, 2]
    assert_allclose(sim.bounds("skin", envs=[2, 0]).max[:, 1], [12.5, 10.5])
    rays = tumble.Rays([[[0, 20, 0]], [[0, 30, 0]]], (0, -1, 0))
    assert_allclose(sim.ray_hits(rays, envs=[3, 0]).distance, [[6.5], [19.5]], rtol=1e-5)
    sim.restore(sim.snapshot([2, 2, 0, 1]), mask := np.ones(4, bool))
    assert heights(sim) == [12, 12, 10, 11]
    sim.restore(sim.snapshot(3), mask)
    assert heights(sim) == [11] * 4


def test_a_spring_and_its_rest_position_can_be_set_in_one_call(sim):
    with pytest.raises(ValueError, match="armature"):
        sim.set_parameters(joint_stiffness=200, armature=-1)
    with pytest.raises(ValueError, match="only through a spring"):
        sim.set_parameters(rest_position=0.5)
    sim.set_parameters(rest_position=0.5, joint_stiffness=200, joint_damping=40)
    sim.step(steps=200)
    assert_allclose(sim.read().joint_positions, 0.5, atol=1e-3)


def test_contact_forces_are_refused_until_a_step_has_been_observed(scene):
    sim = tumble.Simulation(scene, 4)
    sim.step(steps=30)
    sim.observe("contacts", "events", "joint_forces")
    state = sim.read()
    with pytest.raises(ValueError, match=r'take a step first, or call observe\("contacts"\)'):
        sim.contact_forces()
    with pytest.raises(ValueError, match="before the last step"):
        _ = state.contact_forces
    sim.step()
    assert_allclose(sim.contact_forces("box")[:, 1], 40, rtol=0.01)


def test_a_rectangle_takes_two_half_extents():
    scene = tumble.Scene(planar=True)
    scene.add_body("plank", collider={"shape": "rectangle", "half_extents": (1, 1), "density": 1})
    sim = tumble.Simulation(scene, 2)
    for half_extents, masses in [([[[1, 2]], [[3, 4]]], [8, 48]), ((2, 3, 0), [24, 24]), (0.5, [1, 1])]:
        sim.set_parameters(half_extents=half_extents)
        assert_allclose(sim.mass_properties("plank").mass, masses, rtol=1e-5)


def test_bodies_come_and_go(sim):
    name = sim.add_body("stone", position=(9, 9, 0), collider={"shape": "ball", "radius": 0.1}, envs=[1])
    sim.step(steps=10)
    assert_allclose(sim.read().body(name).linear_velocity[:, 1], [0, -1, 0, 0], atol=1e-4)
    sim.remove("body", "ball")
    assert sim.bodies == ("box", "arm", "stone")
    assert_allclose(sim.read(0).position[0, :, 0], [3, -3, 9], atol=1e-3)


def test_groups_have_scenes_of_their_own(scene):
    other = scene.copy()
    other.configure(gravity=(0, -1, 0))
    sim = tumble.Simulation([(scene, 2), (other, 1)], observe=["contacts", "events", "joint_forces"])
    sim.step(steps=10)
    falls = [sim.read(group.envs).body("ball").linear_velocity[:, 1] for group in sim.groups]
    assert_allclose(np.concatenate(falls), [-1, -1, -0.1], rtol=1e-4)
    assert_allclose(sim.read([2, 0]).body("ball").linear_velocity[:, 1], [-0.1, -1], rtol=1e-4)


def test_calls_span_groups_in_the_items_that_they_have_alike(scene):
    other, third = scene.copy(), scene.copy()
    other.update("body", "arm", inertia=(4, 4, 4))
    third.add_body("extra", position=(0, 9, 9), mass=1, inertia=(1, 1, 1))
    sim = tumble.Simulation([(scene, 2), (other, 1), (third, 1)])
    sim.step([[1], [0.5], [1], [-1]], steps=10)
    assert_allclose(sim.joint_states("shoulder").velocity, [0.15, 0.075, 0.075, -0.15], rtol=1e-4)
    sim.set_parameters(mass=[5, 6, 7], bodies="ball", envs=[2, 0, 1])
    sim.set_state(position=tumble.Draw.uniform(20, 30, keys=[4, 5, 4]), bodies="ball", envs=slice(3))
    assert_allclose(sim.mass_properties("ball", envs=slice(3)).mass, [6, 7, 5], rtol=1e-6)
    assert_allclose(sim.mass_matrix(envs=[2, 1]).diagonal(0, 1, 2).max(axis=1), [5, 7], rtol=1e-5)
    places = sim.read(slice(3)).body("ball").position
    assert (places[0] == places[2]).all() and (places[0] != places[1]).all()
    with pytest.raises(ValueError, match="groups 0 and 2 differ in body 3: none against 'extra'"):
        sim.read()


def test_a_runaway_freezes_only_its_own_environment(sim):
    sim.set_controls(bodies="ball", force=(1e17, 0, 0), envs=2)
    sim.step(steps=3)
    assert list(sim.read().faults) == [2]
    sim.reset(mask=sim.read().faulted)
    assert not sim.read().faults


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda sim: sim.step(np.zeros((3, 1))), ValueError, r"shape \(3, 1\); it must be \(4, 1\)"),
        (lambda sim: sim.step([[0], [np.nan], [0], [0]]), ValueError, "environment 1"),
        (lambda sim: sim.step(5), TypeError, "steps=5"),
        (lambda sim: sim.step(steps=-1), ValueError, "steps is -1"),
        (lambda sim: sim.set_state(bodies="bal", position=(0, 0, 0)), KeyError, "did you mean 'ball'"),
        (lambda sim: sim.set_state(positon=(0, 0, 0)), TypeError, "did you mean 'position'"),
        (lambda sim: sim.set_state(body="ball", position=(0, 0, 0)), TypeError, "did you mean 'bodies'"),
        (lambda sim: sim.set_parameters(damping=1), TypeError, "'linear_damping' or .*'joint_damping'"),
        (lambda sim: sim.set_parameters(target_position=1), TypeError, "belongs to set_controls"),
        (lambda sim: sim.set_state(bodies="ball", position="up"), TypeError, "real numbers"),
        (lambda sim: sim.set_state(bodies="ball", position=(0, 9, 0), joint_positions=np.inf), ValueError, "shoulder"),
        (lambda sim: sim.set_parameters(mass=7, friction=-1), ValueError, "friction"),
        (lambda sim: sim.reset(4), IndexError, "no environment 4"),
        (lambda sim: sim.reset(mask=[True]), ValueError, r"must be \(4,\)"),
        (lambda sim: sim.reset(keyframe="low"), (KeyError, ValueError), "low"),
        (lambda sim: sim.add_body("ball"), ValueError, "ball"),
        (lambda sim: sim.restore(tumble.Snapshot.from_bytes(b"junk")), ValueError, "snapshot"),
        (lambda sim: sim.particles(), ValueError, "none"),
        (lambda sim: sim.set_parameters(colliders=sim.colliders.matching("*_foot"), friction=1), KeyError, "_foot"),
        (lambda sim: sim.apply_impulse(sim.bodies.matching("leg*"), (1, 0, 0)), KeyError, "no body matches 'leg"),
        (lambda sim: sim.set_parameters(colliders=[], friction=1), ValueError, "friction reaches nothing"),
        (lambda sim: sim.set_parameters(mass=7, half_height=1), ValueError, "only a capsule"),
        (lambda sim: sim.set_parameters(emitter_speed=1), ValueError, "emitter_speed reaches nothing"),
        (lambda sim: sim.set_controls(force=(1, 0, 0), target_position=1), ValueError, "motor's stiffness"),
    ],
)
def test_a_refused_call_says_why_and_changes_nothing(sim, call, error, words):
    before = sim.snapshot().to_bytes()
    with pytest.raises(error, match=words):
        call(sim)
    assert sim.snapshot().to_bytes() == before


def test_a_missing_adapter_is_an_error(scene):
    with pytest.raises(ValueError, match="adapter is"):
        tumble.Simulation(scene, adapter=len(tumble.adapters()))


@pytest.mark.extras
def test_torch_tensors_are_taken(sim):
    import torch

    sim.step(torch.full((4, 1), 0.5, dtype=torch.bfloat16, requires_grad=True), steps=20)
    sim.reset(mask=torch.tensor([True, False, False, False]))
    assert_allclose(sim.read(torch.tensor([0, 1])).joint_velocities[:, 0], [0, 0.15], atol=1e-4)


def test_own_starts_added_parts_and_the_remaining_calls(scene):
    start = {"position": np.array([[(0, y, 0), (3, 0.5, 0), (-3, 1, 0)] for y in (3, 5)])}
    sim = tumble.Simulation(scene, 2, start=start, observe=["contacts", "events", "joint_forces"])
    sim.add_force_at_point("ball", (0, 20, 0), (0, 0, 0), envs=1)
    assert sum(sim.profile(10).values()) > 0
    assert_allclose(sim.read().body("ball").linear_velocity[:, 1], [-1, 0], atol=1e-4)
    sim.reset()
    assert sim.read().body("ball").position[:, 1].tolist() == [3, 5]
    ring = sim.ray_hits(tumble.Rays.lidar(4), position=(0, 0.5, 0)).distance
    assert_allclose(ring[0], [[2.5, np.inf, np.inf, np.inf]])

    sim.add_collider("ball", body="box", radius=0.5, density=0)
    sim.recompute_mass("box", envs=0)
    sim.wake()
    assert_allclose(sim.mass_properties("box").mass, [1000, 4], rtol=1e-5)
    rope = sim.add_joint("rope", child="ball", parent_anchor=(0, 6, 0), length=3.5)
    sim.replace_joint(rope, "rope", child="ball", parent_anchor=(0, 6, 0), length=3.2)
    sim.step(steps=100)
    assert_allclose(sim.read().body("ball").position[:, 1], 2.8, atol=0.02)
