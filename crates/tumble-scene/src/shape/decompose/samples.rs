//! Points that are spread over triangles, the same on every run.

use super::plane::{Triangle, area_of};
use glam::DVec3;

/// The hull of many triangles is estimated from twice this many.
const HULL_PICKS: usize = 256;

#[derive(Clone, Copy)]
pub struct Sample {
    pub point: DVec3,
    pub normal: DVec3,
}

/// The sequence R2 (Roberts 2018), which fills the unit square evenly.
pub fn scatter(index: usize) -> [f64; 2] {
    [0.754_877_666_246_692_7, 0.569_840_290_998_053_2].map(|step| (0.5 + step * index as f64).fract())
}

/// The item that is this share, under 1, of the way through a list.
pub fn share_of<T: Copy>(items: &[T], share: f64) -> T {
    items[(share * items.len() as f64) as usize]
}

/// The places of `count` triangles that are chosen by area, and of as many that are chosen by number. Those find
/// small details, such as a bore in a large plate.
fn picks(triangles: &[Triangle], count: usize) -> Vec<usize> {
    let running = triangles.iter().scan(0.0, |total, triangle| {
        *total += area_of(triangle).length();
        Some(*total)
    });
    let (running, last) = (Vec::from_iter(running), triangles.len() - 1);
    let pick = |index: usize| {
        // Equal steps could keep in time with the rows of a regular mesh.
        let share = (index as f64 + scatter(index)[0]) / count as f64;
        [running.partition_point(|&total| total < share * running[last]), (share * triangles.len() as f64) as usize]
    };
    (0..count).flat_map(pick).map(|place| place.min(last)).collect()
}

/// All of them, or as many as suffice to estimate their hull.
pub fn thinned(triangles: &[Triangle]) -> Vec<Triangle> {
    if triangles.len() <= 2 * HULL_PICKS {
        return triangles.to_vec();
    }
    picks(triangles, HULL_PICKS).into_iter().map(|place| triangles[place]).collect()
}

impl Sample {
    /// Twice `count` of them.
    pub fn spread(triangles: &[Triangle], count: usize) -> Vec<Self> {
        let sample = |(index, place): (usize, usize)| {
            let ([a, b, c], [u, v]) = (triangles[place], scatter(index));
            let normal = area_of(&triangles[place]).try_normalize()?;
            Some(Self { point: a.lerp(b.lerp(c, u), v.sqrt()), normal })
        };
        picks(triangles, count).into_iter().enumerate().filter_map(sample).collect()
    }
}
