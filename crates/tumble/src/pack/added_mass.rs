//! A body's added mass.

use crate::AddedMass;

/// The quads of `shaders/state/added_mass.wgsl`.
pub fn pack(added: AddedMass) -> [f32; 24] {
    let m = added.rows();
    let quads = [
        [m[0][0], m[1][1], m[2][2], m[3][0]],
        [m[0][1], m[0][2], m[1][2], m[4][0]],
        [m[3][3], m[4][4], m[5][5], m[5][0]],
        [m[3][4], m[3][5], m[4][5], 0.0],
        [m[3][1], m[4][1], m[5][1], 0.0],
        [m[3][2], m[4][2], m[5][2], 0.0],
    ];
    bytemuck::cast(quads)
}
