//! A flattened kernel against the driver's own reading of its source.

use super::GPU;
use crate::device::download::{Download, Wait};
use crate::device::pipelines::Flattening;
use crate::{Body, Collider, Gpu, Plan, Simulation, catalogue};
use glam::{Quat, vec3};
use std::borrow::Cow;
use tumble_flatten::Parsed;

/// Every form of control flow and of variable that the flattener treats apart, in whole numbers.
const MAZE: &str = "
@group(0) @binding(0) var<storage, read_write> out: array<vec4u>;
struct Pair { low: vec2u, high: u32 }
var<private> tally: Pair;

fn search(seed: u32) -> u32 {
    for (var a = 0u; a < seed % 7u; a++) {
        if a == seed % 3u { continue; }
        var b = a;
        loop {
            tally.high += b;
            if (b * seed) % 11u == 5u { return 100u * a + b; }
            if b > 6u { break; }
            continuing { b += 2u; break if b == seed % 9u; }
        }
        tally.low = tally.low.yx + vec2u(b, 1u);
    }
    if seed % 2u == 0u {
        if seed % 5u == 0u { return 7u; }
        tally.high *= 3u;
    }
    return 9u;
}

fn shuffle(seed: u32, turns: ptr<function, vec3u>) -> u32 {
    var list: array<u32, 4>;
    list[seed % 4u] += seed;
    (*turns)[seed % 3u] += list[(seed / 4u) % 4u] + 1u;
    switch seed % 6u {
        case 0u, 4u { return (*turns)[seed % 2u]; }
        case 1u { *turns = (*turns).zxy; }
        default { tally.high ^= 5u; }
    }
    return (*turns).x;
}

@compute @workgroup_size(64)
fn maze(@builtin(global_invocation_id) id: vec3u) {
    if id.x % 13u == 12u { return; }
    var turns = vec3u(1u, 2u, 3u);
    var seed = id.x;
    while seed > 3u && (seed % 17u != 0u || search(seed) > 8u) {
        let before = out[id.x].x;
        out[id.x].x = 3u * before + search(seed);
        out[id.x].y += out[id.x].x - before + shuffle(seed, &turns);
        seed /= 3u;
    }
    out[id.x].z = dot(turns, vec3u(1u, 31u, 977u));
    out[id.x].w = tally.high + 1000u * tally.low.x + 7u * tally.low.y;
}";

fn run_maze(source: wgpu::ShaderSource) -> Vec<u32> {
    let (device, size) = (GPU.device(), 16 * 1024);
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let (label, layout, entry_point, compilation_options, cache) = Default::default();
    let descriptor = wgpu::ComputePipelineDescriptor { label, layout, module, entry_point, compilation_options, cache };
    let pipeline = device.create_compute_pipeline(&descriptor);
    let out = GPU.buffer("out", size, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC).unwrap();
    let staging = GPU.readback_buffer("staging", size).unwrap();
    let group =
        crate::device::pipelines::bind(&GPU, &pipeline.get_bind_group_layout(0), &[out.as_entire_buffer_binding()]);
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group.unwrap(), &[]);
    pass.dispatch_workgroups(16, 1, 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&out, 0, &staging, 0, size);
    let mapping = Download::after(&encoder, staging, None).submit(&GPU, encoder).unwrap();
    pollster::block_on(mapping.wait(&GPU, Wait::Blocking)).unwrap();
    mapping.read(bytemuck::pod_collect_to_vec).unwrap()
}

#[test]
fn control_flow_and_variables_survive_flattening() {
    let plain = run_maze(wgpu::ShaderSource::Wgsl(MAZE.into()));
    let flat = Parsed::new(MAZE).unwrap().flatten("maze", &[]).unwrap();
    assert!(std::collections::HashSet::<&u32>::from_iter(&plain).len() > 500);
    assert!(run_maze(wgpu::ShaderSource::Naga(Cow::Owned(flat))) == plain);
}

#[test]
fn a_flattened_kernel_keeps_its_buffers_coherent() {
    let source = "@group(0) @binding(0) @coherent var<storage, read_write> a: u32;
        @compute @workgroup_size(1) fn count() { a++; }";
    let flat = Parsed::new(source).unwrap().flatten("count", &[]).unwrap();
    let decorations = Vec::from_iter(flat.global_variables.iter().map(|(_, own)| own.memory_decorations));
    assert_eq!(decorations, [naga::MemoryDecorations::COHERENT]);
}

/// Most GPUs get the shaders as they are written.
#[test]
fn a_step_moves_bodies_alike_whether_it_is_flattened_or_not() {
    let (mut scene, plain) =
        (catalogue::pyramid(2), Gpu::on(GPU.device().clone(), GPU.queue().clone(), Flattening::None).unwrap());
    // Each lands and skids by itself. In a heap, the least rounding would grow.
    for (lane, shape) in (2..).zip([Collider::ball(0.2), Collider::capsule(0.3, 0.2), Collider::cuboid(0.4, 0.2, 0.3)])
    {
        let thrown = Body::dynamic().position(vec3(0.0, 0.6, 2.0 * lane as f32)).linear_velocity(vec3(3.0, 0.0, 1.0));
        scene.add_body(thrown.rotation(Quat::from_rotation_z(0.3)).collider(shape));
    }
    let [flat, plain] = [&*GPU, &plain].map(|gpu| {
        let mut sim = Simulation::builder(&scene, 1).plan(Plan::Gpu).build(gpu).unwrap();
        sim.step(30).unwrap();
        sim.read().unwrap()
    });
    assert!(flat.status(0).unwrap().contact_slots >= 7);
    for (a, b) in flat.bodies(0).unwrap().iter().zip(plain.bodies(0).unwrap()) {
        assert!(a.position.distance(b.position) < 1e-3, "{a:?} and {b:?}");
    }
}
