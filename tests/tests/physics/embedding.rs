//! Steps in the application's own encoder, on its own device.

use crate::prelude::*;
use std::sync::{Arc, Mutex};
use std::time::Duration;

fn encoder() -> wgpu::CommandEncoder {
    gpu().device().create_command_encoder(&Default::default())
}

/// Records one invocation of a shader that starts with Tumble's layouts.
fn dispatch(encoder: &mut wgpu::CommandEncoder, source: &str, buffers: &[&wgpu::Buffer]) {
    let (device, source) = (gpu().device(), wgpu::ShaderSource::Wgsl([WGSL, source].concat().into()));
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let entries =
        (0..).zip(buffers).map(|(binding, own)| wgpu::BindGroupEntry { binding, resource: own.as_entire_binding() });
    let (layout, entries) = (&pipeline.get_bind_group_layout(0), &Vec::from_iter(entries));
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }), &[]);
    pass.dispatch_workgroups(1, 1, 1);
}

#[test]
fn recorded_frames_give_the_bits_of_submitted_ones_though_the_buffers_grow() {
    let scene = catalogue::pyramid(4);
    for arrangement in key_arrangements() {
        let start = |slots| {
            let builder = arrangement.builder(&scene, 3).scene(&scene, 2).starting_state(kick);
            builder.contact_capacity(slots).build(gpu()).unwrap()
        };
        let (mut recorded, mut submitted, force) = (start(1), start(64), upload(&[Vec3::ZERO; 5]));
        for frame in 0..40 {
            let push = vec3(500.0 * frame as f32, 0.0, 0.0);
            let (source, mut commands) = (upload(&[push; 5]), encoder());
            commands.copy_buffer_to_buffer(&source, 0, &force, 0, None);
            let mut recording = recorded.record(&mut commands).unwrap();
            recording.set_force(.., nth_body(&scene, 9), &force).unwrap();
            submitted.set_force(.., nth_body(&scene, 9), push).unwrap();
            for sim in [&mut *recording, &mut submitted] {
                sim.step(2).unwrap();
                sim.reset(if frame == 25 { vec![1, 4] } else { vec![] }).unwrap();
            }
            drop(recording);
            gpu().queue().submit([commands.finish()]);
            if frame == 20 {
                gpu().device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
            }
        }
        assert!(recorded.groups().iter().all(|group| group.contact_capacity() > 1), "recording alone must grow them");
        let [own, expected] = [recorded, submitted].map(|mut sim| sim.read().unwrap());
        (0..5).for_each(|env| assert_eq!(bits(&own, env), bits(&expected, env), "{arrangement:?}, environment {env}"));
    }
}

#[test]
fn what_would_wait_is_refused_in_a_recording_and_before_its_submit() {
    let scene = catalogue::pyramid(2);
    let (mut sim, mut commands) = (ARRANGEMENTS[0].start(&scene).sim, encoder());
    let mut recording = sim.record(&mut commands).unwrap();
    recording.step(1).unwrap();
    assert_refused(recording.read(), "in a recording");
    assert_refused(recording.wait(), "in a recording");
    assert_refused(recording.snapshot(..), "in a recording");
    assert_refused(recording.add_body(.., Body::dynamic()), "in a recording");
    assert_refused(recording.record(&mut encoder()).map(drop), "in a recording");
    drop(recording);
    assert_refused(sim.wait(), "has not been submitted");
    gpu().queue().submit([commands.finish()]);
    assert_eq!(sim.read().unwrap().status(0).unwrap().steps, 1);

    sim.record(&mut encoder()).unwrap().step(1).unwrap();
    assert_eq!(pollster::block_on(sim.read_async()).unwrap().status(0).unwrap().steps, 1);
}

#[test]
fn a_shader_draws_a_uniform_motion_at_the_time_of_each_frame() {
    const SOURCE: &str = "
        @group(0) @binding(0) var<storage> earlier: array<TumbleBody>;
        @group(0) @binding(1) var<storage> later: array<TumbleBody>;
        @group(0) @binding(2) var<storage, read_write> share_then_tip: vec4f;
        @compute @workgroup_size(1) fn main() {
            let body = tumble_interpolate(earlier[1], later[1], share_then_tip.x);
            share_then_tip = vec4f(tumble_transform(body, vec3f(1.0, 0.0, 0.0)), f32(body.flags == (TUMBLE_DYNAMIC | TUMBLE_ENABLED)));
        }";
    let mut scene = weightless();
    let body = scene.add_body(Body::dynamic().linear_velocity(3.0 * Vec3::Y).angular_velocity(2.0 * Vec3::Z));
    let (mut sim, mut clock, mut time) = (ARRANGEMENTS[0].start_batch(&scene, 2).sim, FixedStep::new(), 0.0);
    for millis in [20, 3, 4, 70, 11] {
        let mut commands = encoder();
        clock.advance(&mut sim.record(&mut commands).unwrap(), Duration::from_millis(millis)).unwrap();
        let (tip, earlier) = (upload(&[clock.blend(); 4]), clock.previous_buffer(0).unwrap());
        dispatch(&mut commands, SOURCE, &[earlier, sim.groups()[0].state_buffer(), &tip]);
        gpu().queue().submit([commands.finish()]);
        time += millis as f32 / 1e3;
        let (drawn, shown) = (download::<f32>(&tip), time - scene.settings.time_step);
        let expected = 3.0 * shown * Vec3::Y + Quat::from_rotation_z(2.0 * shown) * Vec3::X;
        assert_near_vector("the tip", Vec3::from_slice(&drawn), expected, 1e-4);
        assert_eq!(drawn[3], 1.0);
        let own =
            download::<BodyState>(earlier)[1].interpolate(&sim.read().unwrap().body(1, body).unwrap(), clock.blend());
        assert_near_vector("on the host", own.position + own.rotation * Vec3::X, expected, 1e-4);
    }
    clock.max_steps = 3;
    assert_eq!(clock.advance(&mut sim, Duration::from_secs(3600)).unwrap(), 3);
    assert!(clock.advance(&mut sim, Duration::ZERO).unwrap() == 0 && clock.blend() < 1.0);
}

#[test]
fn the_shipped_structs_fit_the_results_of_queries() {
    const SOURCE: &str = "
        struct Contacts { count: vec4u, all: array<TumbleContact> }
        struct Events { count: vec4u, all: array<TumbleEvent> }
        @group(0) @binding(0) var<storage> statuses: array<TumbleStatus>;
        @group(0) @binding(1) var<storage> contacts: Contacts;
        @group(0) @binding(2) var<storage> events: Events;
        @group(0) @binding(3) var<storage> hits: array<TumbleRayHit>;
        @group(0) @binding(4) var<storage, read_write> found: array<f32>;
        @compute @workgroup_size(1) fn main() {
            found[0] = f32(statuses[1].steps);
            found[1] = abs(contacts.all[1].force.y);
            found[2] = contacts.all[1].point.x;
            found[3] = f32(events.all[1].flags);
            found[4] = hits[1].distance;
            found[5] = tumble_unpack(hits[1].normal).y;
            found[6] = tumble_unpack(hits[1].point).x;
        }";
    let mut scene = catalogue::ground();
    for x in [0.0, 4.0] {
        scene.add_body(body_at(vec3(x, 0.5, 0.0), cube(0.5)).mass(2.0));
    }
    let builder = ARRANGEMENTS[0].builder(&scene, 2).observe(Observation::Events).observe(Observation::Contacts);
    let (mut sim, mut commands) = (builder.build(gpu()).unwrap(), encoder());
    let [contacts, events, hits, found] = [4 + 2 * 16, 4 + 2 * 4, 2 * 8, 7].map(|words| upload(&vec![0u32; words]));
    let rays = Probes::new([0.0, 4.0].map(|x| Ray::new(vec3(x, 3.0, 0.0), Vec3::NEG_Y, 9.0)));
    let mut recording = sim.record(&mut commands).unwrap();
    recording.step(30).unwrap();
    recording.query_into(0, &Query::contacts(), contacts.slice(..)).unwrap();
    recording.query_into(0, &Query::events(), events.slice(..)).unwrap();
    recording.query_into(0, &Query::ray_hits(rays), hits.slice(..)).unwrap();
    let statuses = recording.groups()[0].status_buffer().clone();
    dispatch(&mut recording.encoder(), SOURCE, &[&statuses, &contacts, &events, &hits, &found]);
    drop(recording);
    gpu().queue().submit([commands.finish()]);
    for (field, (own, expected)) in
        download::<f32>(&found).into_iter().zip([30.0, 2.0 * G, 4.0, 1.0, 2.0, 1.0, 4.0]).enumerate()
    {
        assert_near(field, own, expected, 0.05);
    }
}

#[test]
fn the_applications_error_handler_stays_and_hears_nothing_of_tumble() {
    let adapter = Gpu::adapters().unwrap().swap_remove(0);
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = heard.clone();
    device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| log.lock().unwrap().push(error.to_string())));
    let own = Gpu::from_device(device.clone(), queue).unwrap();
    assert!(Simulation::new(&own, &catalogue::pyramid(2), usize::MAX / 2).is_err());
    let usage = wgpu::BufferUsages::empty();
    let _invalid = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("mine"),
        size: 4,
        usage,
        mapped_at_creation: false,
    });
    assert!(matches!(&heard.lock().unwrap()[..], [only] if only.contains("mine")), "{heard:?}");
}

#[test]
fn a_fixed_step_keeps_real_time_when_the_time_step_changes() {
    let mut scene = weightless();
    let body = scene.add_body(Body::dynamic().linear_velocity(Vec3::Y).angular_velocity(2.0 * Vec3::Z));
    let (mut sim, mut clock) = (ARRANGEMENTS[0].start_batch(&scene, 2).sim, FixedStep::new());
    let saved = sim.set_time_step(1, 1.0 / 32.0).and_then(|()| sim.snapshot(1)).unwrap();
    type Change<'a> = &'a dyn Fn(&mut Simulation) -> Result<(), Error>;
    let changes: [(Change, u64); 6] = [
        (&|sim| sim.set_time_step([1, 0], [1.0, 1.0 / 64.0]), 16),
        (&|sim| sim.set_time_step(.., &upload(&[1f32 / 128.0, 1.0 / 16.0])), 32),
        (&|sim| sim.set_time_step(&upload(&[0u32, 1]), 1.0 / 8.0), 32),
        (&|sim| sim.copy_env(1, 0), 2),
        (&|sim| sim.restore_into(0, &saved), 8),
        (&|sim| sim.reset(..), 8),
    ];
    for (change, steps) in changes {
        let height = |sim: &mut Simulation| sim.read().unwrap().body(0, body).unwrap().position.y;
        change(&mut sim).unwrap();
        let before = height(&mut sim);
        assert_eq!(clock.advance(&mut sim, Duration::from_millis(250)).unwrap(), steps);
        assert_near("distance", height(&mut sim) - before, 0.25, 1e-5);
    }
}
