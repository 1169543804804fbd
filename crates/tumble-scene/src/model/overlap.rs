//! The volumes that solids share, measured along a grid of parallel rays.

use glam::{DMat3, DQuat, DVec3, Vec3Swizzles, dvec3};

pub type Triangle = [DVec3; 3];

/// Rays along each side of the grid. This many measure to about 0.1% of the hull.
const RAYS: f64 = 96.0;
/// A model of very many layers gets fewer rays, to keep to about this many crossings.
const MOST_CROSSINGS: f64 = 4e6;

/// Shares of the hull's volume.
pub struct Overlap {
    pub model: f64,
    pub both: f64,
    pub either: f64,
}

struct Crossing {
    ray: u32,
    depth: f64,
    solid: usize,
    /// Into the solid or out of it, as 1 or -1.
    way: i32,
}

/// `whitening` makes the hull about as wide as it is long, which keeps ratios of volumes and spreads the rays well.
pub fn measure(whitening: DMat3, hull: &[Triangle], model: &[Triangle], collider: &[Triangle]) -> Overlap {
    // Askew, so that no ray runs along a face or through an edge.
    let view = DMat3::from_quat(DQuat::from_scaled_axis(dvec3(0.4137, 0.2719, 0.1543))) * whitening;
    let solids = [hull, model, collider].map(|solid| Vec::from_iter(solid.iter().map(|each| each.map(|at| view * at))));
    let corners = || solids[0].iter().chain(&solids[2]).flatten().copied();
    let low = corners().fold(DVec3::MAX, DVec3::min);
    let span = corners().fold(DVec3::MIN, DVec3::max) - low;
    let shadow = |[a, b, c]: &Triangle| (b - a).xy().perp_dot((c - a).xy()).abs() / (2.0 * span.x * span.y);
    let rays = (MOST_CROSSINGS / solids.iter().flatten().map(shadow).sum::<f64>()).sqrt().clamp(2.0, RAYS).floor();
    let mut crossings = Vec::new();
    for (solid, triangles) in solids.iter().enumerate() {
        for triangle in triangles {
            cross(triangle.map(|at| (at - low) / span * rays - 0.5), rays, solid, &mut crossings);
        }
    }
    crossings.sort_unstable_by(|a, b| a.ray.cmp(&b.ray).then_with(|| a.depth.total_cmp(&b.depth)));
    let mut lengths = [0.0; 4];
    for ray in crossings.chunk_by(|a, b| a.ray == b.ray) {
        // A ray that goes in and never comes out has met a hole. There the hull stands in for the model.
        let is_closed = ray.iter().filter(|each| each.solid == 1).map(|each| each.way).sum::<i32>() == 0;
        let mut depths = [0; 3];
        for pair in ray.windows(2) {
            depths[pair[0].solid] += pair[0].way;
            let [hull, model, collider] = depths.map(|depth| depth != 0);
            let model = hull && (model || !is_closed);
            for (length, is_in) in lengths.iter_mut().zip([hull, model, model && collider, model || collider]) {
                *length += if is_in { pair[1].depth - pair[0].depth } else { 0.0 };
            }
        }
    }
    let [_, model, both, either] = lengths.map(|length| if lengths[0] > 0.0 { length / lengths[0] } else { 1.0 });
    Overlap { model, both, either }
}

/// The rays run along Z through whole X and Y.
fn cross(mut triangle: Triangle, rays: f64, solid: usize, crossings: &mut Vec<Crossing>) {
    let way = if (triangle[1] - triangle[0]).xy().perp_dot((triangle[2] - triangle[0]).xy()) < 0.0 { 1 } else { -1 };
    // Sorted, so that two triangles compute their shared edge alike and no ray slips between them.
    triangle.sort_by(|a, b| a.y.total_cmp(&b.y));
    let [low, middle, high] = triangle;
    let between = |from: f64, to: f64| from.ceil() as u32..to.min(rays).ceil() as u32;
    for row in between(low.y, high.y) {
        let y = f64::from(row);
        let on = |from: DVec3, to: DVec3| from + (to - from) * ((y - from.y) / (to.y - from.y));
        let (long, short) = (on(low, high), if y < middle.y { on(low, middle) } else { on(middle, high) });
        for column in between(long.x.min(short.x), long.x.max(short.x)) {
            let depth = long.z + (short.z - long.z) * (f64::from(column) - long.x) / (short.x - long.x);
            crossings.push(Crossing { ray: row * RAYS as u32 + column, depth, solid, way });
        }
    }
}
