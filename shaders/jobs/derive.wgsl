// The kernels that end a job. They derive all that follows from a change: the substep's constants, mass properties,
// solver nodes and broadphase boxes. `resume` restarts stalled environments.
import package::variant;
import package::bodies::{derive, mass};
import package::broadphase::boxes;
import package::common::{arena, math, settings, tables};
import package::common::bindings::{params, statuses};
import package::common::constants::{FAR, LIGHTENED_SHARE, NONE};
import package::jobs::values;
import package::jobs::job::{enter, enter_body, enter_list, job, Invocation};
import package::observe::events;
import package::state::{added_mass, body, marks, node, progress};

// The bias rate and mass scale that make a contact an implicit damped spring (Erin Catto's soft step).
fn softness(frequency: f32, substep: f32) -> vec2f {
    let angle = math::TAU * frequency * substep;
    let damped = 2.0 * params.contact_damping_ratio + angle;
    return vec2f(math::TAU * frequency / damped, 1.0 / (1.0 + 1.0 / (angle * damped)));
}

@compute @workgroup_size(variant::WORKGROUP)
fn derive_settings(at: Invocation) {
    if enter(at, 1u) == NONE || !arena::owns_tables() {
        return;
    }
    let substep = settings::time_step / f32(params.substeps);
    // A spring that gets fewer than about eight substeps a period rings.
    let frequency = select(params.contact_frequency, 0.125 / substep, params.contact_frequency == 0.0);
    let quad = arena::start(variant::SETTINGS);
    let shortened = substep < LIGHTENED_SHARE * settings::substep;
    arena::store_table(quad + 1u, vec4f(substep, 1.0 / substep, f32(shortened), 0.0));
    arena::store_table(quad + 2u, vec4f(softness(frequency, substep), softness(2.0 * frequency, substep)));
}

@compute @workgroup_size(variant::WORKGROUP)
fn derive_masses(at: Invocation) {
    let index = enter_body(at);
    if index != NONE && arena::owns_tables() {
        mass::derive(index, (derive::public_state(index).flags & body::KIND_BITS) == body::DYNAMIC);
        if added_mass::applies_to(index) && !added_mass::is_positive_definite(added_mass::inertia(index, tables::body(index), math::NO_ROTATION)) {
            values::refuse();
        }
        progress::check_loops_ran();
    }
}

// What the job's operation means for a body's sleep and its cluster. Setting a kinematic body's velocity or next pose
// leaves both as they are.
fn marks_for(kind: u32) -> u32 {
    let edited = marks::ROUSED | marks::EDITED;
    switch job.operation {
        case variant::APPLY_IMPULSE, variant::APPLY_ANGULAR_IMPULSE, variant::APPLY_IMPULSE_AT_POINT {
            return select(0u, edited | marks::PUSHED, kind == body::DYNAMIC);
        }
        case variant::SET_LINEAR_VELOCITY, variant::SET_ANGULAR_VELOCITY, variant::SET_NEXT_POSE {
            return select(0u, edited | marks::DETACHED, kind == body::DYNAMIC);
        }
        case variant::SET_POSITION, variant::SET_POSE, variant::SET_STATE, variant::SET_KIND, variant::SET_ENABLED { return edited | marks::DETACHED; }
        default { return edited; }
    }
}

fn changes_only_velocities() -> bool {
    switch job.operation {
        case variant::APPLY_IMPULSE, variant::APPLY_ANGULAR_IMPULSE, variant::APPLY_IMPULSE_AT_POINT, variant::SET_LINEAR_VELOCITY,
            variant::SET_ANGULAR_VELOCITY, variant::SET_NEXT_POSE { return true; }
        default { return false; }
    }
}

fn derive_body(index: u32) {
    derive::from_state(index, changes_only_velocities());
    marks::disturb(index, marks_for(body::load(index).kind));
    let shortened = job.operation == variant::WRITE_SETTING && arena::load_table(arena::start(variant::SETTINGS) + 1u).z != 0.0;
    if shortened && body::load(index).kind == body::DYNAMIC {
        body::set_flag(index, body::LIGHTENED, true);
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn derive_bodies(at: Invocation) {
    let index = enter_body(at);
    if index != NONE {
        derive_body(index);
    }
}

fn derive_box(index: u32) {
    boxes::reset(index);
    // An empty slot belongs to the world, which has not changed.
    if variant::RESTING && (tables::collider(index).enabled || tables::collider(index).body != body::WORLD) {
        marks::disturb(tables::collider(index).body, marks::DETACHED);
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn derive_boxes(at: Invocation) {
    let index = enter_list(at, job.collider_count, job.colliders);
    if index != NONE {
        derive_box(index);
    }
}

// Resets the box of a fixed body, after a job that has only moved bodies. The step refreshes the other boxes.
fn derive_fixed_box(index: u32) {
    if body::load(tables::collider(index).body).kind == body::FIXED {
        boxes::reset(index);
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn derive_fixed_boxes(at: Invocation) {
    let index = enter_list(at, job.collider_count, job.colliders);
    if index != NONE {
        derive_fixed_box(index);
    }
}

// Finishes an environment that has been written whole, by a restore, a copy or a rebuild. If it was saved with other
// shader features, its nodes' inverse masses have another form, and are derived again.
@compute @workgroup_size(variant::WORKGROUP)
fn adopt_environments(at: Invocation) {
    let index = enter_body(at);
    if index == NONE {
        return;
    }
    if job.from_other_features != 0u {
        let owner = body::load(index);
        derive::store_mobility(index, owner.kind, owner.rotation, node::load(index, node::VELOCITY));
    }
    if index == body::WORLD {
        statuses[progress::status_index()].clock = job.time;
        progress::set_counter(progress::FIXED_BVH_STALE, 1u);
    }
}

// Lets stalled environments run again, after the buffers have grown and before the replay. If the buffers could not
// grow, it freezes those that need more than `job.most_contacts` contacts or hold more than `job.most_events` events.
@compute @workgroup_size(variant::WORKGROUP)
fn resume(at: Invocation) {
    if enter(at, 1u) != NONE {
        let index = progress::status_index();
        let overflows = params.observes_events != 0u && events::count(events::HELD) > job.most_events;
        if statuses[index].stalled != 0u && (statuses[index].contacts > job.most_contacts || overflows) {
            statuses[index].faults = progress::OUT_OF_CAPACITY;
            statuses[index].contacts = progress::counter(progress::OLD_CONTACTS);
        }
        if arena::env == 0u {
            progress::clear_reports();
        }
        statuses[index].resumed = statuses[index].stalled;
        statuses[index].resumed_at = statuses[index].clock;
        statuses[index].stalled = 0u;
    }
}
