// Picks the collision function for two shapes, and moves a fast pair to where it will meet, by conservative
// advancement.
import package::variant;
import package::common::tables::{CUBOID, PLANE, ROUNDED, TRIANGLE};
import package::common::{math, settings};
import package::common::constants::{FAR, SWEEP_ITERATIONS};
import package::narrowphase::{cuboids, general, plane, rounded, seams};
import package::narrowphase::geometry::{worthwhile_wait, Approach, Manifold, Swept, Tolerances};
import package::shapes::convex::Shape;

fn has_closed_form(a: u32, b: u32) -> bool {
    return !variant::CONVEX || max(a, b) <= PLANE;
}

// Whether the first of two kinds must be A.
fn goes_first(own: u32, other: u32) -> bool {
    return select(own == PLANE || own == TRIANGLE, own > other, has_closed_form(own, other));
}

// The caller orders the shapes so that `a.kind >= b.kind`.
fn closed_form(a: Shape, b: Shape, tolerances: Tolerances) -> Manifold {
    let b_is_rounded = variant::ROUNDED_SHAPES && (!variant::CUBOIDS || b.kind == ROUNDED);
    if variant::PLANES && a.kind == PLANE {
        if b_is_rounded {
            return plane::against_rounded(a, b);
        }
        return plane::against_cuboid(a, b);
    }
    if !b_is_rounded {
        if variant::CUBOIDS {
            return cuboids::collide(a, b, tolerances);
        }
        return Manifold();
    }
    if variant::CUBOIDS && a.kind == CUBOID {
        return rounded::against_cuboid(a, b, tolerances);
    }
    return rounded::against_rounded(a, b, tolerances);
}

// A ball or a capsule that only brushes the edge of a cuboid's face keeps the points that are over that face.
fn over_seam(a: Shape, b: Shape, found: Manifold, travel: vec3f, tie: f32) -> Manifold {
    let face = a.axes * seams::skimmed_face(a.size, (b.center - a.center) * a.axes, travel * a.axes, tie);
    let gap = dot(b.center - a.center, face) - dot(abs(face * a.axes), a.size) - abs(dot(b.axes[1], face)) * b.size.y - b.radius;
    var result = found;
    if dot(face, found.normal) < 0.99999 && found.distance > gap && seams::skims(face, gap, found.normal, travel, tie) {
        result.gaps = vec4f(FAR);
    }
    return result;
}

fn swept(start: Shape, b: Shape, approach: Approach, tolerances: Tolerances) -> Swept {
    var a = start;
    var result = Swept();
    var iteration = 0u;
    var again = false;
    loop {
        result.manifold = closed_form(a, b, tolerances);
        result.distance = select(result.distance, result.manifold.distance, iteration == 0u);
        let wait = worthwhile_wait(approach, result.manifold.normal, result.manifold.distance, result.time, tolerances.tie);
        iteration++;
        again = iteration < SWEEP_ITERATIONS && a.kind != PLANE && wait > 0.0;
        result.time += select(0.0, wait, again);
        a.center = start.center + approach.velocity * result.time;
        continuing {
            break if !again;
        }
    }
    if variant::ROUNDED_SHAPES && variant::CUBOIDS && a.kind == CUBOID && b.kind == ROUNDED {
        result.manifold = over_seam(a, b, result.manifold, -approach.velocity * settings::time_step, tolerances.tie);
    }
    return result;
}

// The manifold's points are where B is now, and so are its gaps, but its normal is that of the impact.
fn shapes(a: Shape, b: Shape, extent_b: f32, approach: Approach, tolerances: Tolerances) -> Swept {
    var result = Swept();
    if has_closed_form(a.kind, b.kind) {
        result = swept(a, b, approach, tolerances);
    } else {
        @if(convex) {
            result = general::collide(a, b, extent_b, approach, tolerances);
        }
    }
    if variant::PLANAR {
        result.manifold = flattened(result.manifold);
    }
    let closing = dot(approach.velocity, result.manifold.normal);
    let missed = result.time > 0.0 && closing <= 0.0;
    let gaps = result.manifold.gaps;
    result.manifold.gaps = select(gaps + closing * result.time, vec4f(FAR), (gaps > vec4f(tolerances.reach)) | vec4<bool>(missed));
    return result;
}

// Projects a manifold onto the plane. 2D shapes are prisms, deep enough that Z is never the axis of least overlap.
fn flattened(found: Manifold) -> Manifold {
    var result = found;
    let flat = math::diagonal(vec3f(1.0, 1.0, 0.0));
    let square = dot(found.normal.xy, found.normal.xy);
    result.normal = select(vec3f(0.0, 1.0, 0.0), flat * found.normal * inverseSqrt(max(square, 1e-12)), square > 1e-12);
    result.points = flat * found.points;
    return result;
}
