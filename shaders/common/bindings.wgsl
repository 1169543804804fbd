// Everything that a kernel can reach. Only the accessor modules index these buffers.
import package::plan;

// Rows are 16 bytes. A software driver pays the same to fetch 64 bits for each lane as 32, so where it has 64-bit
// integers, rows are read and written as two of those.
@if(long_words) alias Row = vec2<u64>;
@if(!long_words) alias Row = vec4u;

@if(long_words)
fn unpack(row: Row) -> vec4u {
    return vec4u(u32(row.x), u32(row.x >> 32u), u32(row.y), u32(row.y >> 32u));
}

@if(long_words)
fn pack(bits: vec4u) -> Row {
    return Row(bits.xz) | (Row(bits.yw) << vec2u(32u));
}

@if(!long_words)
fn unpack(row: Row) -> vec4u {
    return row;
}

@if(!long_words)
fn pack(bits: vec4u) -> Row {
    return bits;
}

// One chunk of a group's environments. Lengths are in the scene's units.
struct Params {
    env_count: u32,
    // Where the chunk's first environment is in its group, and in the bound parts of `states` and `statuses`.
    first_env: u32,
    first_state: u32,
    first_status: u32,
    // With the world's, which is slot 0.
    body_slots: u32,
    collider_count: u32,
    joint_slots: u32,
    contact_capacity: u32,
    // An environment that holds more events than this stalls.
    event_room: u32,
    // While missed steps are replayed, an environment stops when its clock reaches this.
    replaying: u32,
    replay_until: u32,
    // 0 while all environments share their parameters.
    table_stride: u32,
    kept_stride: u32,
    scratch_stride: u32,
    word_stride: u32,
    // The row of `tables` at which the topology ends and the parameters start.
    table_start: u32,
    // Words of the topology: where each body's first collider is named, the list of candidates, and the exceptions.
    first_colliders: u32,
    candidate_table: u32,
    exceptions: u32,
    // The row of the topology at which the joints start.
    linkage: u32,
    // The row at which `multibody/model.wgsl` starts.
    multibody: u32,
    moving_colliders: u32,
    kinds_vary: u32,
    observes_contacts: u32,
    observes_events: u32,
    observes_accelerations: u32,
    observes_joint_forces: u32,
    substeps: u32,
    simplified_friction: u32,
    // 0 to follow the substep rate.
    contact_frequency: f32,
    contact_damping_ratio: f32,
    max_push_speed: f32,
    slop: f32,
    margin: f32,
    recycling: f32,
    restitution_threshold: f32,
    length_unit: f32,
    // The side of a cell of the grid along which the broadphase sorts.
    cell_size: f32,
    particle_count: u32,
    // Rows of the topology at which `particles/` finds these.
    particle_systems: u32,
    particle_sets: u32,
    particle_starts: u32,
    particle_joins: u32,
    // The hashed grid: its cells less one, and what a step along Y and along Z adds to a key.
    cell_mask: u32,
    cell_step_y: u32,
    cell_step_z: u32,
    // Of each neighbour list, with the one that ends it.
    list_entries: u32,
    // In each of the bodies' substeps; and the particles' substeps in each round.
    particle_rounds: u32,
    round_substeps: u32,
    // One over a typical particle's momentum, so that sums in fixed point suit any size.
    per_particle_impulse: f32,
    // Of selective waking. The scale is 0 if islands wake whole.
    wake_scale: f32,
    wake_depth: u32,
}

// The pose and velocity of a body's own frame, as users read them.
struct BodyState {
    position: vec3f,
    // The body's kind, and whether it is enabled, asleep and merged.
    flags: u32,
    rotation: vec4f,
    linear_velocity: vec3f,
    angular_velocity: vec3f,
}

struct Status {
    steps: u32,
    faults: u32,
    // The contact slots that the environment needs.
    contacts: u32,
    // Whether it is waiting for a buffer to grow. It sits out steps and jobs until then.
    stalled: u32,
    // How many of the simulation's steps it is past. Unlike `steps`, a reset does not put this back.
    clock: u32,
    // Whether it was stalled when the buffers last grew, and its clock then.
    resumed: u32,
    resumed_at: u32,
    // Whether a particle had more neighbours than its system allows, in the last step.
    notices: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
// The x of an entry is where that region starts within an environment's share of its arena.
@group(0) @binding(1) var<uniform> regions: array<vec4u, plan::REGION_COUNT>;
// The topology, then the arena of parameters.
@if(!jobs) @group(0) @binding(2) var<storage, read> tables: array<Row>;
@if(jobs) @group(0) @binding(2) var<storage, read_write> tables: array<Row>;
@group(0) @binding(3) var<storage, read_write> states: array<BodyState>;
@group(0) @binding(4) var<storage, read_write> statuses: array<Status>;
// The other arenas: rows that outlast a step, rows that do not, and single words.
@group(0) @binding(5) var<storage, read_write> kept: array<Row>;
@group(0) @binding(6) var<storage, read_write> scratch: array<Row>;
@group(0) @binding(7) var<storage, read_write> words: array<atomic<u32>>;
// The shapes of `shapes/atlas.wgsl`, in one or the other.
@group(0) @binding(8) var<storage, read> atlas: array<Row>;
@group(0) @binding(9) var large_atlas: texture_2d<u32>;
// What sets one dispatch of a kernel apart from the next: a colour, a tree level, a range of substeps.
@group(1) @binding(0) var<uniform> arguments: vec4u;
