// Picks the collision function for two shapes, and moves a fast pair to where it will meet.
import package::plan;
import package::common::tables::{CUBOID, PLANE, ROUND};
import package::common::settings;
import package::common::constants::{FAR, SWEEP_ITERATIONS};
import package::narrowphase::{cuboids, plane, rounded};
import package::narrowphase::geometry::{Manifold, Shape, Tolerances};

struct Swept {
    // Its points are where B is now, but its normal is that of the impact.
    manifold: Manifold,
    // A lower bound on the present distance.
    distance: f32,
    // When the manifold applies, in seconds from now.
    time: f32,
}

// A's kind is not below B's.
fn shapes(a: Shape, b: Shape, tolerances: Tolerances) -> Manifold {
    let b_is_round = plan::ROUNDS && (!plan::CUBOIDS || b.kind == ROUND);
    if plan::PLANES && a.kind == PLANE {
        if b_is_round {
            return plane::against_round(a, b);
        }
        return plane::against_cuboid(a, b);
    }
    if !b_is_round {
        if plan::CUBOIDS {
            return cuboids::collide(a, b, tolerances);
        }
        return Manifold();
    }
    if plan::CUBOIDS && a.kind == CUBOID {
        return rounded::against_cuboid(a, b, tolerances);
    }
    return rounded::against_round(a, b, tolerances);
}

// The normal between shapes that are still apart is not the one that they will meet with: taking it would skew a
// glancing blow, and deflect a near miss. So A is advanced along the relative velocity, each time by no more than
// closes the gap. `swerve` is the sideways travel that is worth this.
fn swept(start: Shape, b: Shape, velocity_of_a: vec3f, tolerances: Tolerances, swerve: f32) -> Swept {
    var a = start;
    var result = Swept();
    var iteration = 0u;
    loop {
        result.manifold = shapes(a, b, tolerances);
        let gap = result.manifold.distance;
        result.distance = select(result.distance, gap, iteration == 0u);
        let closing = dot(velocity_of_a, result.manifold.normal);
        let wait = gap / max(closing, 1e-12);
        let sideways = length(velocity_of_a - result.manifold.normal * closing) * wait;
        iteration++;
        let again = iteration < SWEEP_ITERATIONS && a.kind != PLANE && gap > tolerances.tie
            && result.time + wait < settings::time_step && sideways > swerve;
        result.time += select(0.0, wait, again);
        a.center = start.center + velocity_of_a * result.time;
        continuing {
            break if !again;
        }
    }
    let closing = dot(velocity_of_a, result.manifold.normal);
    let missed = result.time > 0.0 && closing <= 0.0;
    let gaps = result.manifold.gaps;
    result.manifold.gaps = select(gaps + closing * result.time, vec4f(FAR), (gaps > vec4f(tolerances.reach)) | vec4<bool>(missed));
    return result;
}
