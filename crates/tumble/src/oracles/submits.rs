//! What only a real GPU does to submits and to memory, brought about on any adapter.

use super::GPU;
use crate::device::pipelines::Flattening;
use crate::runtime::submits::Loss;
use crate::{Body, BodyState, Collider, Error, Gpu, Plan, Query, Scene, Schedule, Simulation, Sleep, catalogue};
use glam::{Vec3, vec3};
use std::task::{Context, Waker};

fn build(gpu: &Gpu, scene: &Scene, envs: usize, schedule: Schedule) -> Simulation {
    let kick = |env, body: crate::BodyHandle, state: &mut BodyState| {
        state.linear_velocity = 0.3 * crate::internal::catalogue::topple_kick(env, body.index()).0;
    };
    Simulation::builder(scene, envs).schedule(schedule).plan(Plan::Gpu).starting_state(kick).build(gpu).unwrap()
}

fn bytes(sim: &mut Simulation, env: usize) -> Vec<u8> {
    bytemuck::cast_slice(sim.read().unwrap().bodies(env).unwrap()).to_vec()
}

fn submits_of_a_step(sim: &mut Simulation) -> Vec<usize> {
    let group = &mut sim.groups[0];
    let step = group.next_steps(group.run_state.steps + 1).unwrap();
    group.buffers.parts(step.dispatches()).iter().map(Vec::len).collect()
}

#[test]
fn a_submit_that_does_not_finish_is_an_error_from_then_on() {
    type Call = fn(&mut Simulation) -> Result<(), Error>;
    let scene = catalogue::pyramid(2);
    let read: Call = |sim| sim.read().map(drop);
    let query: Call = |sim| sim.query(.., &Query::mass_properties(..)).map(drop);
    let grow: Call = |sim| (0..20).try_for_each(|_| sim.add_body(.., Body::dynamic()).map(drop));
    let calls: [Call; 6] = [|sim| sim.step(1), |sim| sim.reset(0), |sim| sim.copy_env(0, 1), read, query, grow];
    for (number, call) in calls.into_iter().enumerate() {
        for loss in [Loss::Submit(0), Loss::Pass] {
            let mut sim = build(&GPU, &scene, 2, Schedule::Fused);
            // The buffers that are read then hold the results of earlier calls.
            (0..20).try_for_each(|_| sim.step(1).and_then(|()| read(&mut sim)).and_then(|()| query(&mut sim))).unwrap();
            *sim.groups[0].buffers.stamps.as_ref().unwrap().loss.lock().unwrap() = Some(loss);
            let first = call(&mut sim).and_then(|()| read(&mut sim));
            for outcome in [first, read(&mut sim), sim.step(1).and_then(|()| sim.wait()), sim.snapshot(..).map(drop)] {
                let error = outcome.expect_err(&format!("call {number}, {loss:?}")).to_string();
                assert!(error.contains("a submit did not finish"), "call {number}, {loss:?}: {error}");
            }
        }
    }
}

#[test]
fn a_read_that_comes_before_its_recording_is_submitted_does_no_harm() {
    let mut sim = build(&GPU, &catalogue::pyramid(2), 2, Schedule::Fused);
    let mut encoder = GPU.device().create_command_encoder(&Default::default());
    sim.record(&mut encoder).unwrap().step(3).unwrap();
    assert!(matches!(sim.read(), Err(Error::WouldWait(_))));
    let mut early = std::pin::pin!(sim.read_async());
    assert!(early.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
    GPU.queue().submit([encoder.finish()]);
    GPU.finish_submits().unwrap();
    assert_eq!(pollster::block_on(early).unwrap().status(1).unwrap().steps, 3);
}

#[test]
fn a_long_step_is_cut_into_submits_with_the_same_bits() {
    let mut scene = catalogue::pyramid(3);
    scene.settings = crate::Settings::default().substeps(1000);
    for schedule in [Schedule::Fused, Schedule::Wide] {
        let [mut cut, mut whole, mut lost] = [(); 3].map(|()| build(&GPU, &scene, 3, schedule));
        assert!(submits_of_a_step(&mut cut).len() > 1, "{schedule:?}");
        cut.step(2).unwrap();
        let mut encoder = GPU.device().create_command_encoder(&Default::default());
        whole.record(&mut encoder).unwrap().step(2).unwrap();
        GPU.queue().submit([encoder.finish()]);
        assert!(bytes(&mut cut, 2) == bytes(&mut whole, 2));
        // Only the last submit of a step has a report.
        lost.wait().unwrap();
        *lost.groups[0].buffers.stamps.as_ref().unwrap().loss.lock().unwrap() = Some(Loss::Submit(0));
        assert!(lost.step(1).and_then(|()| lost.wait()).is_err());
    }
    // The CPU plan has one dispatch for all these substeps. It solves contacts in another order, but a lone cube has one.
    let mut scene = catalogue::pyramid(1);
    scene.settings = crate::Settings::default().substeps(1000);
    // A flattened kernel rounds otherwise than a plain one, and over so many substeps that would hide a lost one.
    let gpu = match GPU.pipelines().flattening {
        Flattening::CpuPlan => Gpu::on(GPU.device().clone(), GPU.queue().clone(), Flattening::None).unwrap(),
        Flattening::None | Flattening::WithoutBarriers | Flattening::All => GPU.clone(),
    };
    let positions = [Plan::Cpu, Plan::Gpu].map(|plan| {
        let thrown = |_, _, state: &mut BodyState| state.linear_velocity = vec3(2.0, 0.0, 1.0);
        let mut sim = Simulation::builder(&scene, 1).plan(plan).starting_state(thrown).build(&gpu).unwrap();
        sim.step(5).unwrap();
        (sim.dispatches_per_step(), sim.read().unwrap().bodies(0).unwrap()[0].position)
    });
    assert!(positions[0].0 < positions[1].0 && positions[0].1.distance(positions[1].1) < 1e-6, "{positions:?}");
}

#[test]
fn growth_needs_no_room_for_the_old_arenas_beside_the_new() {
    let scene = catalogue::pyramid(4);
    let arena_bytes = |sim: &Simulation| sim.groups[0].buffers.chunks.iter().map(|chunk| chunk.bytes()).sum::<u64>();
    let start = |gpu: &Gpu| {
        let mut sim = Simulation::builder(&scene, 20).contact_capacity(4).build(gpu).unwrap();
        sim.set_gravity(.., Vec::from_iter((0..20).map(|env| vec3(0.1 * env as f32, -9.0, 0.0)))).unwrap();
        sim
    };
    let mut roomy = start(&GPU);
    let before = arena_bytes(&roomy);
    roomy.step(30).and_then(|()| roomy.wait()).unwrap();
    let after = arena_bytes(&roomy);
    assert!(after > before);
    for (memory, fits) in [(after, true), (before, false)] {
        let gpu = Gpu::from_device(GPU.device().clone(), GPU.queue().clone()).unwrap();
        let mut tight = start(&gpu);
        let at_first = bytes(&mut tight, 19);
        gpu.limit_memory(memory);
        let outcome = tight.step(30).and_then(|()| tight.wait());
        assert_eq!(outcome.is_ok(), fits, "{outcome:?}");
        if fits {
            assert!((0..20).all(|env| bytes(&mut tight, env) == bytes(&mut roomy, env)));
        } else {
            // The old arenas are back: the environments are frozen, and a reset puts them as they were.
            assert_eq!(tight.read().unwrap().faults().count(), 20);
            tight.reset(..).unwrap();
            assert!(bytes(&mut tight, 19) == at_first);
        }
    }
}

#[test]
fn a_sleeping_scene_submits_one_dispatch_a_step_and_wakes_with_the_same_bits() {
    let mut scene = catalogue::pyramid(3);
    scene.settings.sleep = Sleep::on();
    let top = scene.bodies().last().unwrap().0;
    let [mut told, mut untold] = [(); 2].map(|()| build(&GPU, &scene, 2, Schedule::Wide));
    let mut counts = Vec::new();
    for _ in 0..30 {
        told.step(5).and_then(|()| told.wait()).unwrap();
        counts.push(submits_of_a_step(&mut told).iter().sum::<usize>());
    }
    assert!(counts[0] > 30 && counts[29] == 1, "{counts:?}");
    // In one recording, the host learns nothing before the end.
    let mut encoder = GPU.device().create_command_encoder(&Default::default());
    untold.record(&mut encoder).unwrap().step(150).unwrap();
    GPU.queue().submit([encoder.finish()]);
    for sim in [&mut told, &mut untold] {
        sim.set_linear_velocity(1, top, 3.0 * Vec3::X).and_then(|()| sim.step(20)).unwrap();
        let state = sim.read().unwrap();
        assert_eq!([0, 1].map(|env| state.status(env).unwrap().steps), [170; 2]);
        assert_eq!([0, 1].map(|env| state.body(env, top).unwrap().is_asleep()), [true, false]);
    }
    assert!((0..2).all(|env| bytes(&mut told, env) == bytes(&mut untold, env)));
}

/// Without its bound, the loop would hang this test.
#[test]
fn a_list_that_runs_in_a_circle_ends() {
    let mut scene = catalogue::pyramid(1);
    let body = scene.add_body(Body::dynamic().position(5.0 * Vec3::Y).collider(Collider::cuboid(0.5, 0.5, 0.5)));
    let mut sim = build(&GPU, &scene, 1, Schedule::Fused);
    // The first such call rebuilds the group.
    sim.recompute_mass(0, body).and_then(|()| sim.wait()).unwrap();
    let group = &mut sim.groups[0];
    let slot = group.slotted().slots_of(body).next().unwrap();
    group.buffers.patch_topology([group.slotted().collider_patch(slot, slot)]);
    sim.recompute_mass(0, body).unwrap();
    let mass = sim.query(0, &Query::mass_properties(body)).unwrap().values()[0].mass;
    assert!((1999.0..1e5).contains(&mass), "{mass}");
}
