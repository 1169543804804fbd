// Takes up the sag of a loaded soft contact, by integral control of its rest point.
//
// A contact is a spring whose stiffness follows the lighter body, so under a heavy one it sags; and a stiffer spring
// would ring. Instead it is *preloaded*: its rest point rises, over a few of its own time constants, until little of
// the sag is left. All points of a manifold share one preload, so that it cannot make a stack rock.
import package::common::{math, settings};
import package::common::bindings::params;
import package::state::{contact, manifold};

// The preload's rate, as a share of that at which the contact pushes out an overlap; and the most of its error that one
// step makes up.
const RATE_SHARE = 0.45f;
const MOST_GAIN = 0.25f;
// Jacobi iteration answers a change so late that a faster preload would set a loaded tray bouncing.
const MOST_OVERFLOW_GAIN = 0.04f;
// The overlap that is left alone, as a share of the slop and of the shorter arm. Staying in touch keeps it smooth.
const DEPTH_OF_SLOP = 0.2f;
const DEPTH_OF_ARM = 0.01f;

fn resting_depth(arm: f32) -> f32 {
    return min(DEPTH_OF_SLOP * params.slop, DEPTH_OF_ARM * arm);
}

// Called once a step, with its last normal impulses as `loads`. `softness` is the bias rate and the mass scale.
fn adjust(slot: u32, geometry: contact::Geometry, k: manifold::Compliance, gaps: vec4f, loads: vec4f, softness: vec2f, arm: f32, is_overflow: bool) {
    let kept = contact::load(slot, contact::ARMS + 1u).zw;
    let sags = manifold::own_compliances(k, geometry) * loads * ((1.0 / softness.y - 1.0) / softness.x);
    let sag = dot(sags, loads) * manifold::reciprocal(math::sum4(loads));
    // Neither an overlap that bears no load, nor an impact that has left no overlap, raises the preload.
    let depth = min(sag, -math::min4(gaps)) - kept.y;
    let excess = depth - resting_depth(arm);
    let gain = min(RATE_SHARE * softness.x * settings::time_step, select(MOST_GAIN, MOST_OVERFLOW_GAIN, is_overflow));
    let preload = clamp(kept.y + gain * excess, 0.0, 2.0 * sag);
    if preload != kept.y {
        contact::store_half(slot, contact::ARMS + 1u, 1u, bitcast<vec2u>(vec2f(kept.x, preload)));
        contact::store(slot, contact::GAPS, gaps + (kept.y - preload));
    }
}
