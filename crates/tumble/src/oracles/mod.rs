//! Checks of the stages that the public API does not show, against brute force and parry; and of what only a
//! real GPU meets.

mod broadphase;
mod flattening;
mod layouts;
mod limits;
mod narrowphase;
mod neighbours;
mod probes;
mod submits;

use crate::device::download::{Download, Wait};
use crate::internal::catalogue;
use crate::{BodyState, Collider, Gpu, Hull, Plan, Schedule, Shape, Simulation};
use fastrand::Rng;
use glam::{Quat, Vec3};
use parry3d::math::Pose;
use parry3d::shape::SharedShape;
use std::sync::LazyLock;
use tumble_shaders::{Arena, Region, WORD_HEADER};

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::new().unwrap_or_else(|error| panic!("{error}")));

const ARRANGEMENTS: [(Schedule, Plan); 4] = [
    (Schedule::Fused, Plan::Cpu),
    (Schedule::Fused, Plan::Gpu),
    (Schedule::Wide, Plan::Cpu),
    (Schedule::Wide, Plan::Gpu),
];

/// One arena of a simulation that has a single chunk.
struct Dump<'a> {
    sim: &'a Simulation,
    arena: Arena,
    words: Vec<u32>,
}

impl<'a> Dump<'a> {
    fn of(sim: &'a Simulation, arena: Arena) -> Self {
        let [chunk] = &sim.groups[0].buffers.chunks[..] else { panic!("more than one chunk") };
        let source = chunk.arena(arena);
        let staging = GPU.readback_buffer("dump", source.size()).unwrap();
        let mut encoder = GPU.device().create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(source, 0, &staging, 0, source.size());
        let mapping = Download::after(&encoder, staging, None).submit(&GPU, encoder).unwrap();
        pollster::block_on(mapping.wait(&GPU, Wait::Blocking)).unwrap();
        Self { sim, arena, words: mapping.read(bytemuck::pod_collect_to_vec).unwrap() }
    }

    fn index(&self, env: usize, region: Region, item: usize, quad: usize) -> usize {
        let layout = &self.sim.groups[0].buffers.layout;
        let (tile, stride) = (layout.tile as usize, layout.stride(self.arena) as usize);
        let quad = layout.start(region) as usize
            + item * region.quads(self.sim.groups[0].buffers.config.features) as usize
            + quad;
        (env - env % tile) * stride + quad * tile + env % tile
    }

    fn word(&self, env: usize, region: Region, item: usize, quad: usize) -> u32 {
        self.words[WORD_HEADER as usize + self.index(env, region, item, quad)]
    }

    fn bits(&self, env: usize, region: Region, item: usize, quad: usize) -> [u32; 4] {
        self.words[4 * self.index(env, region, item, quad)..][..4].try_into().unwrap()
    }

    fn floats(&self, env: usize, region: Region, item: usize, quad: usize) -> [f32; 4] {
        self.bits(env, region, item, quad).map(f32::from_bits)
    }

    /// The two vectors that fill the first six numbers of a pair of quads.
    fn vectors(&self, env: usize, region: Region, item: usize, quad: usize) -> (Vec3, Vec3) {
        let both = [self.floats(env, region, item, quad), self.floats(env, region, item, quad + 1)].concat();
        (Vec3::from_slice(&both), Vec3::from_slice(&both[3..]))
    }
}

fn random_vector(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

fn random_rotation(rng: &mut Rng) -> Quat {
    Quat::from_vec4(random_vector(rng).extend(2.0 * rng.f32() - 1.0)).normalize()
}

fn random_hull(rng: &mut Rng, points: usize, size: Vec3) -> Collider {
    let points = Vec::from_iter((0..points).map(|_| size * random_vector(rng).normalize() + 0.1));
    Collider::new(Hull::new(&points).unwrap())
}

fn parry_shape(collider: &Collider) -> SharedShape {
    match collider.shape {
        Shape::Ball { radius } => SharedShape::ball(radius),
        Shape::Cuboid { half_extents: half } => SharedShape::cuboid(half.x, half.y, half.z),
        Shape::Capsule { half_height, radius } => SharedShape::capsule_y(half_height, radius),
        Shape::Plane { normal } => SharedShape::halfspace(normal),
        Shape::Cylinder { half_height, radius } => SharedShape::cylinder(half_height, radius),
        Shape::Cone { half_height, radius } => SharedShape::cone(half_height, radius),
        // parry has no ellipsoid. These faces are within 0.05% of one.
        Shape::Ellipsoid { radii } => {
            let (points, triangles) = parry3d::shape::Ball::new(1.0).to_trimesh(144, 72);
            let points = Vec::from_iter(points.into_iter().map(|point| point * radii));
            SharedShape::convex_mesh(points.clone(), &triangles).or_else(|| SharedShape::convex_hull(&points)).unwrap()
        }
        Shape::Hull(ref hull) => SharedShape::convex_hull(hull.vertices()).unwrap(),
        Shape::Mesh(ref mesh) => match (mesh.vertices(), mesh.triangles()) {
            (&[a, b, c], _) => SharedShape::triangle(a, b, c),
            (vertices, triangles) => SharedShape::trimesh(vertices.to_vec(), triangles.to_vec()).unwrap(),
        },
        Shape::HeightField(ref field) => {
            let (vertices, triangles) = catalogue::triangles_of(field);
            SharedShape::trimesh(vertices, triangles).unwrap()
        }
        Shape::Compound(ref compound) => {
            let part = |(shape, position, rotation): &(Shape, _, _)| {
                (Pose::from_parts(*position, *rotation), parry_shape(&Collider::new(shape.clone())))
            };
            SharedShape::compound(compound.parts().iter().map(part).collect())
        }
        _ => unreachable!(),
    }
}

fn parry_pose(body: Option<BodyState>, collider: &Collider) -> Pose {
    let frame = body.map_or(Pose::IDENTITY, |body| Pose::from_parts(body.position, body.rotation));
    frame * Pose::from_parts(collider.position, collider.rotation)
}
