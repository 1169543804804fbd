// Collides any two convex shapes: GJK finds the axis, EPA helps with deep overlaps, and clipping their support features
// gives the points. A plane or a triangle is always shape A.
import package::variant;
import package::common::{math, settings};
import package::common::constants::{FAR, SWEEP_ITERATIONS};
import package::common::tables::PLANE;
import package::narrowphase::{expand, outline, overlay, search, seams};
import package::narrowphase::geometry::{single_point, worthwhile_wait, Approach, Manifold, Swept, Tolerances};
import package::narrowphase::search::Axis;
import package::shapes::{convex, triangle};
import package::shapes::convex::Shape;

// A face whose normal is this near to the axis, about 6 degrees, may replace the axis.
const SNAP_COSINE = 0.995f;
// The feature id of GJK's witness point, which no clipped point has.
const WITNESS = 12u;

struct Meeting {
    axis: Axis,
    present: Axis,
    time: f32,
}

// Searches from `approach.guess`, and advances A as `collide::swept` does.
fn meet(start: Shape, b: Shape, approach: Approach, tolerances: Tolerances) -> Meeting {
    var a = start;
    var result = Meeting(Axis(approach.guess, -FAR, vec3f()), Axis(), 0.0);
    var guess = approach.guess;
    var trusted = approach.trusted_depth + a.radius + b.radius;
    var iteration = 0u;
    var again = false;
    loop {
        let found = search::descend(a, b, guess, tolerances);
        if result.time > 0.0 || found.gap > result.axis.gap {
            result.axis = found;
        }
        if result.time == 0.0 {
            result.present = result.axis;
        }
        guess = found.normal;
        iteration++;
        let wait = worthwhile_wait(approach, result.axis.normal, result.axis.gap, result.time, tolerances.tie);
        let doubts = iteration == 1u && found.gap < -trusted;
        again = doubts || (wait > 0.0 && iteration < SWEEP_ITERATIONS);
        if doubts {
            guess = expand::axis(a, b, guess, tolerances.tie);
        }
        result.time += select(0.0, wait, again);
        a.center = start.center + approach.velocity * result.time;
        continuing {
            break if !again;
        }
    }
    return result;
}

fn with_witness(clipped: Manifold, point: vec3f, gap: f32) -> Manifold {
    var result = clipped;
    result.points[3] = point;
    result.gaps.w = gap;
    result.ids = (clipped.ids & 0xffff0fffu) | (WITNESS << 12u);
    return result;
}

fn manifold(a: Shape, b: Shape, found: Axis, verdict: seams::Verdict, tolerances: Tolerances) -> Manifold {
    var normal = verdict.normal;
    var gap = found.gap;
    let face_a = outline::face_towards(a, normal);
    let face_b = outline::face_towards(b, -normal);
    // Where a face meets a curved shape, GJK only comes near the face's normal, and the shape would roll askew.
    let flat = select(face_a.normal, -face_b.normal, -dot(face_b.normal, normal) > dot(face_a.normal, normal) + 1e-6);
    if !verdict.within_face && !convex::is_plane(a) && dot(flat, normal) > SNAP_COSINE {
        let flat_gap = convex::gap_along(a, b, flat);
        let snaps = flat_gap > gap - 0.2 * tolerances.tie;
        normal = select(normal, flat, snaps);
        gap = select(gap, flat_gap, snaps);
    }
    let of_a = outline::towards(a, face_a, normal, tolerances.tie);
    let of_b = outline::towards(b, face_b, -normal, tolerances.tie);
    var result = overlay::manifold(a, b, of_a, of_b, normal, verdict.within_face, verdict.outsets, tolerances);
    let deepest = math::min4(result.gaps);
    if verdict.within_face {
        result.gaps = select(result.gaps, vec4f(FAR), deepest < verdict.deepest);
    } else if of_b.count == 1u {
        result = single_point(normal, of_b.corners[0], gap);
    } else if of_a.count == 1u {
        result = single_point(normal, of_a.corners[0] + normal * gap, gap);
    } else if deepest > gap + tolerances.tie {
        result = with_witness(result, found.point, gap);
    }
    result.gaps = max(result.gaps, vec4f(select(gap, -FAR, verdict.within_face)));
    return result;
}

fn collide(whole_a: Shape, b: Shape, extent_b: f32, approach: Approach, tolerances: Tolerances) -> Swept {
    var a = convex::cropped(whole_a, b.center, 2.0 * extent_b + tolerances.reach);
    let is_flat = convex::is_plane(a) || approach.is_plane;
    var met = Meeting();
    var verdict = seams::Verdict();
    if is_flat {
        var normal = a.axes * a.size;
        if approach.is_plane {
            normal = triangle::normal_of(a.axes);
            normal *= select(1.0, math::side_of(dot(b.center - a.center, normal)), convex::is_two_sided(a));
            a = Shape(PLANE, a.center, math::diagonal(vec3f(1.0)), normal, 0.0, vec3u());
        }
        let point = convex::support(b, -normal) - normal * b.radius;
        met.axis = Axis(normal, dot(point - a.center, normal), point);
        met.present = met.axis;
        verdict = seams::Verdict(normal, false, vec3f(), -FAR);
    } else {
        // A slow triangle is not advanced, since `seams.wgsl` allows for the travel, unless B turns out to meet its edge.
        var tried = approach;
        tried.swerve = select(approach.swerve, FAR, variant::SURFACES && approach.is_slow);
        var again = false;
        loop {
            met = meet(a, b, tried, tolerances);
            again = false;
            if met.axis.gap <= tolerances.reach {
                var advanced = a;
                advanced.center += approach.velocity * met.time;
                verdict = seams::judge(advanced, b, met.axis, approach.velocity * (met.time - settings::time_step), -approach.pull, tolerances.tie);
                again = variant::SURFACES && tried.swerve > approach.swerve && !verdict.within_face && seams::is_off_triangle(a, met.axis.normal)
                    && worthwhile_wait(approach, met.axis.normal, met.axis.gap, 0.0, tolerances.tie) > 0.0;
            }
            tried.swerve = approach.swerve;
            tried.guess = met.axis.normal;
            continuing {
                break if !again;
            }
        }
    }
    a.center += approach.velocity * met.time;
    var result = Manifold(met.axis.normal, 0.0, mat4x3f(), vec4f(FAR), 0u);
    if met.axis.gap <= tolerances.reach && verdict.deepest < FAR {
        result = manifold(a, b, met.axis, verdict, tolerances);
    }
    return Swept(result, met.present.gap, met.time, met.present.normal);
}
