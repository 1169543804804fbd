//! The BVH of `shaders/shapes/leaves.wgsl`: four children a node, with every level full but the last.

use super::{BOUNDS, HEADER, Quad};
use glam::Vec3;
use tumble_shaders::contract::BvhBounds;

/// The lowest and the highest corner.
#[derive(Clone, Copy)]
pub struct Bounds(pub Vec3, pub Vec3);

impl Bounds {
    const EMPTY: Self = Self(Vec3::INFINITY, Vec3::NEG_INFINITY);

    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.join(Self(point, point)))
    }

    fn join(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    pub fn center(self) -> Vec3 {
        0.5 * (self.0 + self.1)
    }

    pub fn half(self) -> Vec3 {
        0.5 * (self.1 - self.0)
    }
}

pub struct Bvh {
    /// The item at each leaf.
    pub order: Vec<u32>,
    /// The boxes of the leaves, and of each level above them up to the root.
    levels: Vec<Vec<Bounds>>,
}

/// Orders the leaves by median splits along the longest side. Ties go by number, so the order is fully decided.
fn arrange(items: &mut [(Vec3, u32)]) {
    if items.len() < 2 {
        return;
    }
    let axis = Bounds::around(items.iter().map(|item| item.0)).half().max_position();
    let middle = items.len().next_power_of_two() / 2;
    items.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1)));
    let (front, back) = items.split_at_mut(middle);
    arrange(front);
    arrange(back);
}

impl Bvh {
    pub fn new(boxes: Vec<Bounds>) -> Self {
        let mut items = Vec::from_iter(boxes.iter().map(|bounds| bounds.center()).zip(0..));
        arrange(&mut items);
        let order = Vec::from_iter(items.into_iter().map(|(_, item)| item));
        let mut levels = vec![Vec::from_iter(order.iter().map(|&item| boxes[item as usize]))];
        while let Some(top) = levels.last().filter(|top| top.len() > 1 || levels.len() == 1) {
            levels.push(top.chunks(4).map(|four| four.iter().copied().fold(Bounds::EMPTY, Bounds::join)).collect());
        }
        Self { order, levels }
    }

    /// The root's height, where a node whose children are leaves has 0.
    pub fn height(&self) -> u32 {
        self.levels.len() as u32 - 2
    }

    pub fn bounds(&self) -> Bounds {
        self.levels.last().and_then(|root| root.first().copied()).unwrap_or(Bounds::EMPTY)
    }

    /// Visits the items whose boxes are within `slack` of a point.
    pub fn near(&self, point: Vec3, slack: f32, mut visit: impl FnMut(u32)) {
        let mut open = vec![(self.levels.len() - 1, 0)];
        while let Some((level, index)) = open.pop() {
            let holds = |bounds: &&Bounds| point.clamp(bounds.0, bounds.1).abs_diff_eq(point, slack);
            match self.levels[level].get(index).filter(holds) {
                Some(_) if level == 0 => visit(self.order[index]),
                Some(_) => open.extend((0..4).map(|child| (level - 1, 4 * index + child))),
                None => {}
            }
        }
    }

    /// Packs a record's header, with only its bounds filled in, and then the nodes as 16-bit boxes about `center`.
    pub fn pack(&self, center: Vec3) -> Vec<Quad> {
        let whole = self.bounds();
        let tight = (whole.0 - center).abs().max((whole.1 - center).abs());
        // A flat shape needs some depth to divide by.
        let half = tight.max(Vec3::splat(1e-3 * tight.max_element())) * 1.001;
        let mut quads = vec![[0; 4]; HEADER];
        quads[BOUNDS] = bytemuck::cast(BvhBounds { half_extents: half, height: self.height() });
        for (depth, children) in (0..).zip(self.levels.iter().rev().skip(1)) {
            quads.resize(HEADER + 4usize.pow(depth) - 1, [0; 4]);
            for four in children.chunks(4) {
                let mut node = [[0; 4]; 3];
                for (child, bounds) in four.iter().enumerate() {
                    let share = |corner: Vec3| ((corner - center) / half * 0.5 + 0.5) * 65535.0;
                    let (low, high) = ((share(bounds.0) - 0.5).as_uvec3(), (share(bounds.1) + 1.5).as_uvec3());
                    (0..3).for_each(|axis| node[axis][child] = low[axis] | high[axis].min(65535) << 16);
                }
                quads.extend(node);
            }
        }
        quads
    }
}
