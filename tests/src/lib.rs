//! What the physics tests share: one device, and the arrangements that every scenario must pass in.

pub mod mujoco;
mod particles;
mod rest;

#[cfg(doctest)]
#[doc = include_str!("../../docs/tutorials/app.md")]
struct AppTutorial;

pub use particles::*;
pub use rest::*;

use std::fmt::Debug;
use std::sync::LazyLock;
use tumble::glam::{Mat3, Vec3, vec3};
use tumble::{AxisHandle, Items, JointState, Query, Settings, Simulation, SimulationBuilder, State, wgpu};
use tumble::{Body, BodyHandle, BodyState, Collider, FrictionModel, Gpu, Plan, Scene, Schedule};
use tumble::{CombineRule, ContactModel, FrictionCone};

pub const G: f32 = 9.81;

/// A device as an application would own one.
pub fn device_with(wanted: wgpu::Features, required_limits: wgpu::Limits) -> Gpu {
    let adapter = Gpu::adapters().unwrap_or_else(|error| panic!("{error}")).swap_remove(0);
    let required_features = adapter.features() & wanted;
    let request =
        adapter.request_device(&wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() });
    let (device, queue) = pollster::block_on(request).unwrap();
    Gpu::from_device(device, queue).unwrap()
}

/// The shared device, at WebGPU's default limits. It has the one optional feature that changes the shaders;
/// `repeatability` checks that a device without it gives the same bits.
pub fn gpu() -> &'static Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| device_with(wgpu::Features::SHADER_INT64, wgpu::Limits::default()));
    &GPU
}

/// A buffer of the application's own on the shared device.
pub fn upload<T: bytemuck::Pod>(values: &[T]) -> wgpu::Buffer {
    use wgpu::util::{BufferInitDescriptor, DeviceExt};
    let usage = wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::STORAGE;
    gpu().device().create_buffer_init(&BufferInitDescriptor {
        label: None,
        contents: bytemuck::cast_slice(values),
        usage,
    })
}

pub fn download<T: bytemuck::Pod + Send>(buffer: &wgpu::Buffer) -> Vec<T> {
    let (device, (sender, receiver)) = (gpu().device(), std::sync::mpsc::channel());
    wgpu::util::DownloadBuffer::read_buffer(device, gpu().queue(), &buffer.slice(..), move |bytes| {
        sender.send(bytemuck::pod_collect_to_vec(&bytes.unwrap())).unwrap();
    });
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    receiver.recv().unwrap()
}

/// `full` under `cargo xtask test --full`, and otherwise `quick`.
pub fn length<T>(quick: T, full: T) -> T {
    if std::env::var_os("TUMBLE_FULL_TESTS").is_some() { full } else { quick }
}

/// A schedule and a plan.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Arrangement(pub Schedule, pub Plan);

pub const ARRANGEMENTS: [Arrangement; 4] = [
    Arrangement(Schedule::Fused, Plan::Cpu),
    Arrangement(Schedule::Fused, Plan::Gpu),
    Arrangement(Schedule::Wide, Plan::Cpu),
    Arrangement(Schedule::Wide, Plan::Gpu),
];

impl Arrangement {
    pub fn builder(self, scene: &Scene, envs: usize) -> SimulationBuilder<'_> {
        Simulation::builder(scene, envs).schedule(self.0).plan(self.1)
    }

    pub fn start(self, scene: &Scene) -> Run {
        self.start_batch(scene, 1)
    }

    pub fn start_batch(self, scene: &Scene, envs: usize) -> Run {
        self.start_varied(scene, envs, |_, _, _| {})
    }

    pub fn start_varied(self, scene: &Scene, envs: usize, vary: impl FnMut(usize, BodyHandle, &mut BodyState)) -> Run {
        // The harness shows this if the test fails.
        let Settings { friction_model, time_step, substeps, .. } = &scene.settings;
        println!("run\t{self:?}\t{friction_model:?}\t{time_step}\t{substeps}");
        let sim = self.builder(scene, envs).starting_state(vary).build(gpu()).unwrap();
        Run { sim, time_step: scene.settings.time_step }
    }
}

/// Every arrangement in a full run. Otherwise one of each schedule and of each plan.
pub fn key_arrangements() -> Vec<Arrangement> {
    length(vec![ARRANGEMENTS[0], ARRANGEMENTS[3]], ARRANGEMENTS.to_vec())
}

/// The same, but a quick run gets the other two, so that the scenarios cover all four between them.
pub fn other_arrangements() -> Vec<Arrangement> {
    length(vec![ARRANGEMENTS[1], ARRANGEMENTS[2]], ARRANGEMENTS.to_vec())
}

/// The scene started in each of [`other_arrangements`] in turn.
pub fn runs(scene: &Scene) -> impl Iterator<Item = Run> {
    other_arrangements().into_iter().map(|arrangement| arrangement.start(scene))
}

pub fn key_runs(scene: &Scene) -> impl Iterator<Item = Run> {
    key_arrangements().into_iter().map(|arrangement| arrangement.start(scene))
}

pub fn with_each_friction_model(scene: &Scene) -> [Scene; 2] {
    [FrictionModel::Coulomb, FrictionModel::Simplified].map(|model| {
        let mut scene = scene.clone();
        scene.settings.friction_model = model;
        scene
    })
}

/// The scene started with each friction model: a quick run has Coulomb's in two arrangements, and the other in the rest.
pub fn friction_runs(scene: &Scene) -> impl Iterator<Item = Run> {
    let pairs = with_each_friction_model(scene).into_iter().zip([key_arrangements(), other_arrangements()]);
    pairs.flat_map(|(scene, arrangements)| arrangements.into_iter().map(move |each| each.start(&scene)))
}

/// A simulation in which no environment may freeze.
pub struct Run {
    pub sim: Simulation,
    time_step: f32,
}

impl Run {
    pub fn steps(&mut self, steps: u64) -> Moment {
        self.sim.step(steps).unwrap();
        let state = self.sim.read().unwrap();
        assert_eq!(state.faults().next(), None);
        Moment(state)
    }

    /// In environment 0.
    pub fn axes(&mut self, axes: impl Into<Items<AxisHandle>>) -> Vec<JointState> {
        self.sim.query(0, &Query::joint_states(axes)).unwrap().values().to_vec()
    }

    pub fn axis(&mut self, axis: impl Into<AxisHandle>) -> JointState {
        self.axes(axis.into())[0]
    }

    pub fn seconds(&mut self, seconds: f32) -> Moment {
        self.steps((seconds / self.time_step).round() as u64)
    }
}

pub struct Moment(pub State);

impl Moment {
    /// The body in environment 0.
    pub fn of(&self, body: BodyHandle) -> BodyState {
        self.at(0, body)
    }

    pub fn at(&self, env: usize, body: BodyHandle) -> BodyState {
        self.0.body(env, body).unwrap()
    }
}

/// Every bit of an environment's poses and velocities.
pub fn bits(state: &State, env: usize) -> Vec<u32> {
    let numbers = |body: &BodyState| {
        let vectors = [body.position, body.linear_velocity, body.angular_velocity];
        vectors.into_iter().flat_map(|vector| vector.to_array()).chain(body.rotation.to_array())
    };
    state.bodies(env).unwrap().iter().flat_map(numbers).map(f32::to_bits).collect()
}

/// Gives each environment's bodies their own starting velocities.
pub fn kick(env: usize, body: BodyHandle, state: &mut BodyState) {
    state.linear_velocity = tumble::internal::catalogue::topple_kick(env, body.index()).0 * 0.3;
}

pub fn nth_body(scene: &Scene, index: usize) -> BodyHandle {
    scene.bodies().nth(index).unwrap().0
}

#[track_caller]
pub fn assert_refused<T: Debug>(outcome: Result<T, tumble::Error>, expected: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(expected), "{message:?} lacks {expected:?}");
}

/// `cargo xtask accuracy` reads these lines, and those that say how a run was started.
#[track_caller]
pub fn assert_near(what: impl Debug, value: f32, expected: f32, tolerance: f32) {
    println!("figure\t{what:?}\t{value}\t{expected}\t{tolerance}");
    assert!((value - expected).abs() <= tolerance, "{what:?} is {value}, not {expected} +- {tolerance}");
}

#[track_caller]
pub fn assert_near_vector(what: impl Debug, value: Vec3, expected: Vec3, tolerance: f32) {
    println!("error\t{what:?}\t{}\t{}\t{tolerance}", value.distance(expected), expected.length());
    assert!(value.distance(expected) <= tolerance, "{what:?} is {value}, not {expected} +- {tolerance}");
}

pub fn weightless() -> Scene {
    Scene::with_settings(Settings::default().gravity(Vec3::ZERO))
}

/// With MuJoCo's contact model, and MuJoCo's default step.
pub fn soft_scene(cone: FrictionCone) -> Scene {
    let settings =
        Settings::default().contact_model(ContactModel::Mujoco).cone(cone).friction_combine(CombineRule::Max);
    Scene::with_settings(settings.time_step(0.002).substeps(1))
}

pub fn cube(half: f32) -> Collider {
    Collider::cuboid(half, half, half)
}

pub fn body_at(position: Vec3, collider: Collider) -> Body {
    Body::dynamic().position(position).collider(collider)
}

/// A body with no shape, whose moments are all the same.
pub fn lump(position: Vec3, mass: f32, moment: f32) -> Body {
    Body::dynamic().position(position).mass(mass).inertia(Mat3::IDENTITY * moment)
}

/// The momentum of some bodies of a scene, their angular momentum about the origin, their centre of mass and their
/// kinetic energy.
pub fn totals(scene: &Scene, state: &Moment, bodies: &[BodyHandle]) -> (Vec3, Vec3, Vec3, f32) {
    let (mut linear, mut angular, mut moment, mut mass, mut energy) = (Vec3::ZERO, Vec3::ZERO, Vec3::ZERO, 0.0, 0.0);
    for &handle in bodies {
        let (own, body) = (scene.mass_properties(handle).unwrap(), state.of(handle));
        let arm = body.rotation * own.center_of_mass;
        let velocity = body.linear_velocity + body.angular_velocity.cross(arm);
        let spin = body.rotation * (own.inertia * (body.rotation.inverse() * body.angular_velocity));
        linear += own.mass * velocity;
        angular += spin + (body.position + arm).cross(own.mass * velocity);
        (moment, mass) = (moment + own.mass * (body.position + arm), mass + own.mass);
        energy += 0.5 * (own.mass * velocity.length_squared() + spin.dot(body.angular_velocity));
    }
    (linear, angular, moment / mass, energy)
}

/// A slab whose top is at y = 0.
pub fn slab() -> Collider {
    Collider::cuboid(200.0, 0.5, 200.0).position(vec3(0.0, -0.5, 0.0))
}

/// Balls, capsules, boxes and dumbbells that fall on each other, with bounce, damping and rolling resistance.
pub fn heap(bodies: usize) -> Scene {
    let mut rng = fastrand::Rng::with_seed(7);
    let mut scene = Scene::new();
    scene.add_collider(Collider::plane());
    for index in 0..bodies {
        let cell = vec3((index % 3) as f32, (index / 9) as f32, (index / 3 % 3) as f32);
        let jitter = vec3(rng.f32(), rng.f32(), rng.f32());
        let body =
            Body::dynamic().position(0.62 * cell + 0.1 * jitter + 0.4 * Vec3::Y).angular_velocity(4.0 * jitter - 2.0);
        scene.add_body(match index % 8 {
            0 | 4 => body.collider(Collider::ball(0.25).restitution(0.4).rolling_resistance(0.02)),
            1 | 5 => body.collider(Collider::capsule(0.12, 0.14)).angular_damping(tumble::Damping::Rate(0.1)),
            3 => body
                .collider(Collider::ball(0.12).position(0.13 * Vec3::X))
                .collider(cube(0.1).position(-0.1 * Vec3::X)),
            _ => body.collider(Collider::cuboid(0.24, 0.15, 0.2)),
        });
    }
    scene
}

/// The scene with every kind of shape in it, switched off, so that the scenarios of shapes share their pipelines.
pub fn with_every_shape(scene: &Scene) -> Scene {
    let mut scene = scene.clone();
    tumble::internal::catalogue::every_shape(&mut scene).unwrap();
    scene
}

pub fn shape_runs(scene: &Scene) -> impl Iterator<Item = Run> {
    let scene = with_every_shape(scene);
    key_arrangements().into_iter().map(move |arrangement| arrangement.start(&scene))
}

pub fn slippery(collider: Collider) -> Collider {
    collider.friction(0.0).friction_combine(tumble::CombineRule::Min)
}

pub fn mesh_of(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Collider {
    Collider::new(tumble::Mesh::new(vertices, triangles).unwrap())
}

pub fn box_hull(half: Vec3) -> tumble::Hull {
    let corner =
        |index: u32| half * (vec3((index & 1) as f32, (index >> 1 & 1) as f32, (index >> 2) as f32) * 2.0 - 1.0);
    tumble::Hull::new(&Vec::from_iter((0..8).map(corner))).unwrap()
}

pub fn box_mesh(half: Vec3) -> Collider {
    let hull = box_hull(half);
    let halves = hull.faces().flat_map(|face| [[face[0], face[1], face[2]], [face[0], face[2], face[3]]]);
    mesh_of(hull.vertices(), &Vec::from_iter(halves))
}

/// A closed mesh with twelve sides, whose base is at y = 0: 0.6 m wide and 0.4 high, with walls and a floor of 5 cm.
pub fn cup() -> tumble::Mesh {
    let profile = [(0.0, 0.0), (0.3, 0.0), (0.3, 0.4), (0.25, 0.4), (0.25, 0.05), (0.0, 0.05)];
    let turned = |side: u32| tumble::glam::Quat::from_rotation_y(side as f32 * std::f32::consts::TAU / 12.0);
    let vertices = Vec::from_iter((0..12).flat_map(|side| profile.map(|(x, y)| turned(side) * vec3(x, y, 0.0))));
    let strip = |(side, at): (u32, u32)| {
        let [own, next] = [side, (side + 1) % 12].map(|side| 6 * side + at);
        [[own, next, next + 1], [own, next + 1, own + 1]]
    };
    let triangles = (0..12).flat_map(|side| (0..5).map(move |at| (side, at))).flat_map(strip);
    tumble::Mesh::new(&vertices, &Vec::from_iter(triangles)).unwrap()
}
