//! The colours of a mesh's vertices, as a texture. Each triangle's are a block of two by two pixels, which blend across it.

use crate::{SceneError, Texture};
use glam::{IVec3, Vec2, uvec2};
use std::collections::HashMap;

/// As many blocks as fill the largest texture that is drawn pixel for pixel.
pub const MOST_TRIANGLES: usize = 512 * 512;

fn fourth([a, b, c]: [IVec3; 3]) -> IVec3 {
    b + c - a
}

/// The texture, and each triangle's coordinates in it.
pub fn of(colors: impl Iterator<Item = [[u8; 3]; 3]>) -> Result<(Texture, Vec<[Vec2; 3]>), SceneError> {
    let mut blocks = HashMap::new();
    let used = Vec::from_iter(colors.map(|own| {
        // The blend is linear only if the fourth pixel is a colour, so the corner that faces it is chosen for that.
        let turned = |first: usize| [0, 1, 2].map(|step| IVec3::from(own[(first + step) % 3].map(i32::from)));
        let first = (0..3).min_by_key(|&first| (2 * fourth(turned(first)) - 255).abs().max_element()).unwrap_or(0);
        let next = blocks.len() as u32;
        (*blocks.entry([0, 1, 2].map(|step| own[(first + step) % 3])).or_insert(next), first, own == [own[0]; 3])
    }));
    let side = (2 * (blocks.len() as f32).sqrt().ceil() as u32).next_power_of_two().max(64);
    let origin = |block: u32| 2 * uvec2(block % (side / 2), block / (side / 2));
    // Blocks that are not used blend into the others at a distance, so they get one of the mesh's colours.
    let mut pixels = vec![blocks.keys().min().map_or([0; 3], |own| own[0]); (side * side) as usize];
    for (corners, block) in blocks {
        let [a, b, c] = corners.map(|own| IVec3::from(own.map(i32::from)));
        let at = origin(block).dot(uvec2(1, side));
        for (step, color) in [(0, a), (1, b), (side, c), (side + 1, fourth([a, b, c]))] {
            pixels[(at + step) as usize] = color.to_array().map(|part| part.clamp(0, 255) as u8);
        }
    }
    // A triangle of one colour has no extent in the texture, so it keeps that colour at any distance.
    let corners = |(block, first, is_even): (u32, usize, bool)| {
        let mut steps = if is_even { [Vec2::ZERO; 3] } else { [Vec2::ZERO, Vec2::X, Vec2::Y] };
        steps.rotate_right(first);
        steps.map(|step| (origin(block).as_vec2() + step + 0.5) / side as f32)
    };
    Ok((Texture::from_pixels("vertex colors", [side; 2], &pixels)?, used.into_iter().map(corners).collect()))
}
