// Several of a job's kernels as one, with an invocation for each environment. A software driver takes longer to start a
// dispatch than to reset a few robots. `job.chained` has a bit for each kernel that it stands for.
import package::variant;
import package::common::constants::NONE;
import package::jobs::{derive, drive, joints, noise, transfer, trees};
import package::jobs::job::{enter, entry, job, move_to_item, Invocation};
import package::trees::stepped;

// The items of a kernel, or none if the job does not have it.
fn if_chained(kernel: u32, count: u32) -> u32 {
    return select(0u, count, (job.chained & kernel) != 0u);
}

fn restart() {
    if (job.chained & CLEAR_REGIONS) != 0u {
        transfer::clear_share(0u, 1u);
    }
    for (var place = 0u; place < if_chained(RESTART_BODIES, job.body_count); place++) {
        if entry(job.bodies, place) != NONE {
            drive::restart_body(entry(job.bodies, place));
        }
    }
    for (var place = 0u; place < if_chained(RESTART_JOINTS, job.joint_count); place++) {
        if entry(job.joints, place) != NONE {
            joints::restart_joint(entry(job.joints, place));
        }
    }
}

fn write_items() {
    for (var place = 0u; place < if_chained(DRIVE_BODIES | WRITE_AXES, job.item_count); place++) {
        let item = move_to_item(place);
        if item != NONE && (job.chained & DRIVE_BODIES) != 0u {
            drive::drive_body(item);
        } else if item != NONE {
            joints::write_axis(item);
        }
    }
}

fn derive_all() {
    for (var tree = 0u; tree < if_chained(FOLLOW_JOINTS, job.tree_count); tree++) {
        stepped::own = tree;
        trees::follow_tree();
    }
    for (var place = 0u; place < if_chained(DERIVE_BODIES, job.body_count); place++) {
        if entry(job.bodies, place) != NONE {
            derive::derive_body(entry(job.bodies, place));
        }
    }
    for (var place = 0u; place < if_chained(DERIVE_BOXES | DERIVE_FIXED_BOXES, job.collider_count); place++) {
        let index = entry(job.colliders, place);
        if index != NONE && (job.chained & DERIVE_BOXES) != 0u {
            derive::derive_box(index);
        } else if index != NONE {
            derive::derive_fixed_box(index);
        }
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn run_chain(at: Invocation) {
    if enter(at, 1u) == NONE {
        return;
    }
    for (var place = 0u; place < if_chained(ADD_NOISE, job.row_stride); place++) {
        noise::add_to_word(place);
    }
    restart();
    write_items();
    derive_all();
}
