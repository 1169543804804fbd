//! Packs a scene's topology and parameters as `shaders/common/tables.wgsl` reads them.

use crate::Error;
use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Vec3};
use tumble_scene::{Body, BodyKind, Collider, ColliderHandle, CombineRule, MassProperties, Scene, Shape};
use tumble_shaders::{BODY_TABLE_ROWS, COLLIDER_TABLE_ROWS, Features};

/// Stands in for the size of a plane.
const ENDLESS: f32 = 1e9;
const ROUND: u32 = 0;
const CUBOID: u32 = 1;
const PLANE: u32 = 2;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct BodyRows {
    center_of_mass: Vec3,
    mass: f32,
    moments: Vec3,
    gravity_scale: f32,
    products: Vec3,
    reach: f32,
    linear_factor: Vec3,
    linear_damping: f32,
    angular_factor: Vec3,
    angular_damping: f32,
    dominance: i32,
    padding: [u32; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ColliderRows {
    body: u32,
    shape: u32,
    memberships: u32,
    accepted_groups: u32,
    size: Vec3,
    radius: f32,
    position: Vec3,
    extent: f32,
    rotation: [f32; 4],
    friction: f32,
    restitution: f32,
    rolling_resistance: f32,
    combine_rules: u32,
}

const _: () = assert!(size_of::<BodyRows>() == 16 * BODY_TABLE_ROWS as usize);
const _: () = assert!(size_of::<ColliderRows>() == 16 * COLLIDER_TABLE_ROWS as usize);

/// What the host needs to know about the packed tables.
pub struct Topology {
    pub body_slots: u32,
    /// In packed order.
    pub colliders: Vec<ColliderHandle>,
    pub moving_colliders: u32,
    /// No environment can ever need more contact slots.
    pub most_contacts: u64,
    pub collider_table: u32,
    pub candidate_table: u32,
    pub cell_size: f32,
    pub features: Features,
}

pub fn body_slots(scene: &Scene) -> usize {
    scene.bodies().last().map_or(0, |(handle, _)| handle.index() + 1)
}

/// The scene must be valid.
pub fn pack(scene: &Scene, fused: bool) -> Result<(Topology, Vec<u8>), Error> {
    let world = body_slots(scene);
    let mut bodies = vec![BodyRows::zeroed(); world + 1];
    let mut kinds = vec![BodyKind::Fixed; world + 1];
    let mut features = Features::default();
    for (handle, body) in scene.bodies() {
        let rows = body_rows(body, scene.mass_properties(handle)?);
        if body.kind == BodyKind::Dynamic {
            note_body(&mut features, &rows);
        }
        (bodies[handle.index()], kinds[handle.index()]) = (rows, body.kind);
    }
    let mut colliders = Vec::new();
    for (_, parent, collider) in scene.colliders() {
        let rows = collider_rows(scene, collider, parent.map_or(world, |body| body.index()) as u32)?;
        note_collider(&mut features, &rows);
        let body = &mut bodies[rows.body as usize];
        let core = if rows.shape == PLANE { ENDLESS } else { rows.size.length() };
        body.reach = body.reach.max(rows.position.distance(body.center_of_mass) + core);
        colliders.push(rows);
    }

    let (moving, fixed): (Vec<u32>, Vec<u32>) = (0..colliders.len() as u32)
        .partition(|&index| kinds[colliders[index as usize].body as usize] != BodyKind::Fixed);
    let (movers, stayers) = (moving.len() as u64, fixed.len() as u64);
    let (list, most_contacts) = if fused {
        let list = candidates(&colliders, &kinds);
        let pairs = list.len() - colliders.len() - 1;
        (list, pairs as u64)
    } else {
        ([moving, fixed].concat(), movers * movers.saturating_sub(1) / 2 + movers * stayers)
    };
    let collider_table = bodies.len() as u32 * BODY_TABLE_ROWS;
    let topology = Topology {
        body_slots: world as u32,
        colliders: scene.colliders().map(|(handle, ..)| handle).collect(),
        moving_colliders: movers as u32,
        most_contacts,
        collider_table,
        candidate_table: collider_table + colliders.len() as u32 * COLLIDER_TABLE_ROWS,
        cell_size: cell_size(scene, &colliders),
        features,
    };
    let mut bytes: Vec<u8> =
        [bytemuck::cast_slice(&bodies), bytemuck::cast_slice(&colliders), bytemuck::cast_slice(&list)].concat();
    bytes.resize(bytes.len().next_multiple_of(16), 0);
    Ok((topology, bytes))
}

fn body_rows(body: &Body, properties: MassProperties) -> BodyRows {
    // Rounding leaves a turned cube a hair off, which would cost it the gyroscopic term for nothing.
    let even = Mat3::IDENTITY * properties.inertia.x_axis.x;
    let inertia = if properties.inertia.abs_diff_eq(even, 2e-7 * even.x_axis.x) { even } else { properties.inertia };
    let center_of_mass = match body.kind {
        BodyKind::Dynamic => properties.center_of_mass,
        BodyKind::Kinematic => body.center_of_mass.unwrap_or_default(),
        _ => Vec3::ZERO,
    };
    BodyRows {
        center_of_mass,
        mass: properties.mass,
        moments: inertia.diagonal(),
        gravity_scale: body.gravity_scale,
        products: Vec3::new(inertia.x_axis.y, inertia.x_axis.z, inertia.y_axis.z),
        reach: 0.0,
        linear_factor: body.linear_factor,
        linear_damping: body.linear_damping.rate().min(1e20),
        angular_factor: body.angular_factor,
        angular_damping: body.angular_damping.rate().min(1e20),
        dominance: body.dominance.into(),
        padding: [0; 3],
    }
}

fn collider_rows(scene: &Scene, collider: &Collider, body: u32) -> Result<ColliderRows, Error> {
    let (shape, size, radius) = match collider.shape {
        Shape::Ball { radius } => (ROUND, Vec3::ZERO, radius),
        Shape::Capsule { half_height, radius } => (ROUND, Vec3::Y * half_height, radius),
        Shape::Cuboid { half_extents } => (CUBOID, half_extents, 0.0),
        Shape::Plane { normal } => (PLANE, normal.normalize(), 0.0),
        ref other => return Err(Error::invalid("collider", "shape", other.name(), "update tumble to simulate it")),
    };
    let rule = |own: Option<CombineRule>, default| own.unwrap_or(default) as u32;
    Ok(ColliderRows {
        body,
        shape,
        memberships: collider.collision_groups.memberships,
        accepted_groups: collider.collision_groups.filter,
        size,
        radius,
        position: collider.position,
        extent: if shape == PLANE { ENDLESS } else { size.length() + radius },
        rotation: collider.rotation.normalize().to_array(),
        friction: collider.friction,
        restitution: collider.restitution,
        rolling_resistance: collider.rolling_resistance,
        combine_rules: rule(collider.friction_combine, scene.settings.friction_combine)
            | rule(collider.restitution_combine, scene.settings.restitution_combine) << 8,
    })
}

fn note_body(features: &mut Features, body: &BodyRows) {
    features.factors |= body.linear_factor != Vec3::ONE || body.angular_factor != Vec3::ONE;
    features.full_inertia |=
        features.factors || body.moments != Vec3::splat(body.moments.x) || body.products != Vec3::ZERO;
    features.damping |= body.linear_damping > 0.0 || body.angular_damping > 0.0;
    features.dominance |= body.dominance != 0;
}

fn note_collider(features: &mut Features, collider: &ColliderRows) {
    features.rounds |= collider.shape == ROUND;
    features.capsules |= collider.shape == ROUND && collider.size.y > 0.0;
    features.cuboids |= collider.shape == CUBOID;
    features.planes |= collider.shape == PLANE;
    features.restitution |= collider.restitution > 0.0;
    features.rolling |= collider.rolling_resistance > 0.0;
}

/// Where each collider's candidates start, and then the candidates. It gives each pair to the same owner as the
/// tree's walk does.
fn candidates(colliders: &[ColliderRows], kinds: &[BodyKind]) -> Vec<u32> {
    let kind = |collider: &ColliderRows| kinds[collider.body as usize];
    let mut list = vec![0; colliders.len() + 1];
    for (index, a) in colliders.iter().enumerate() {
        list[index] = list.len() as u32;
        for (other, b) in colliders.iter().enumerate() {
            let owned =
                kind(a) != BodyKind::Fixed && (kind(b) == BodyKind::Fixed || (a.extent, index) < (b.extent, other));
            let accepted = a.memberships & b.accepted_groups != 0 && b.memberships & a.accepted_groups != 0;
            if owned && accepted && a.body != b.body && [kind(a), kind(b)].contains(&BodyKind::Dynamic) {
                list.push(other as u32);
            }
        }
    }
    list[colliders.len()] = list.len() as u32;
    list
}

/// The width of a typical collider, or more if the sorting grid's 1,024 cells would not span the scene.
fn cell_size(scene: &Scene, colliders: &[ColliderRows]) -> f32 {
    let mut extents: Vec<f32> = colliders.iter().map(|collider| collider.extent).collect();
    extents.sort_by(f32::total_cmp);
    let places =
        scene.bodies().map(|(_, body)| body.position).chain(colliders.iter().map(|collider| collider.position));
    let span = places.map(|place| place.abs().max_element()).fold(0.0, f32::max);
    extents.get(extents.len() / 2).map_or(1.0, |typical| typical.max(span / 512.0))
}
