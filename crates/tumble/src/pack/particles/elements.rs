//! The edges, hinges and tetrahedra of cloth and soft bodies, as `shaders/particles/elastic.wgsl` reads them.

use super::strands;
use glam::{Mat3, Vec3, Vec4};
use std::collections::BTreeMap;
use tumble_scene::{Cloth, ParticleKind, ParticleSet, SoftBody};
use tumble_shaders::contract::{Spring, Tetrahedron, Words, element};

/// Stands in for the stiffness of an edge that is as stiff as it can be.
const RIGID: f32 = 1e20;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Edge,
    /// See [`strands`].
    Strand,
    Hinge,
    Tetrahedron,
}

impl Kind {
    /// The shaders' word for it. To them a strand is a long edge.
    pub fn code(self) -> u32 {
        match self {
            Self::Edge | Self::Strand => element::EDGE,
            Self::Hinge => element::HINGE,
            Self::Tetrahedron => element::TETRAHEDRON,
        }
    }

    /// The share of the fastest mode that elements of this kind may correct in a substep. With that of contacts, the
    /// shares must sum to under 1.5.
    fn budget(self) -> f32 {
        match self {
            Self::Edge => 0.6,
            Self::Strand => 0.4,
            Self::Hinge => 0.15,
            Self::Tetrahedron => 0.75,
        }
    }
}

enum Material {
    Edge(Spring),
    /// A bending spring, with each corner's weight in the curvature.
    Hinge(Spring, [f32; 4]),
    Tetrahedron(Tetrahedron),
}

/// A spring whose limit is for a unit squared substep, until [`of`] scales it.
fn spring(rest_length: f32, stiffness: f32) -> Spring {
    Spring { rest_length, stiffness, limit: stiffness, only_pulls: 0 }
}

pub struct Element {
    /// The indices of the element's particles within their set.
    pub corners: Vec<u32>,
    material: Material,
    /// What the element adds to a bound on each corner's squared frequency, times the corner's mass.
    stiffness: Vec4,
}

impl Element {
    pub fn kind(&self) -> Kind {
        match self.material {
            Material::Edge(spring) if spring.only_pulls != 0 => Kind::Strand,
            Material::Edge(_) => Kind::Edge,
            Material::Hinge(..) => Kind::Hinge,
            Material::Tetrahedron(_) => Kind::Tetrahedron,
        }
    }

    /// The element's material, which follows the quad of its corners.
    pub fn quads(&self) -> impl Iterator<Item = [u32; 4]> {
        let quads = match &self.material {
            Material::Edge(spring) => [spring.quads(), &[]],
            Material::Hinge(spring, weights) => [spring.quads(), weights.quads()],
            Material::Tetrahedron(own) => [own.quads(), &[]],
        };
        quads.into_iter().flatten().copied()
    }
}

/// Each particle's mass, given the set's mean. A soft body's are in proportion to the volume of their tetrahedra.
pub fn masses(set: &ParticleSet, mean: f32) -> Vec<f32> {
    let ParticleKind::Soft(soft) = &set.kind else { return vec![mean; set.count()] };
    let mut volumes = vec![0.0; set.count()];
    for &corners in &soft.tetrahedra {
        corners.iter().for_each(|&corner| volumes[corner as usize] += set.volume_of(corners).abs());
    }
    let scale = f64::from(mean) * volumes.len() as f64 / volumes.iter().sum::<f64>();
    volumes.into_iter().map(|volume| (volume * scale) as f32).collect()
}

fn hinge(points: &[Vec3], corners: [u32; 4], bend_stiffness: f32) -> Element {
    let [a, b, c, d] = corners.map(|corner| points[corner as usize]);
    let (length, along) = (a.distance(b), (b - a).normalize());
    // For each wing, the share of the edge at its foot, and one over its height.
    let [(at_c, per_c), (at_d, per_d)] =
        [c, d].map(|tip| ((tip - a).dot(along) / length, (tip - a).cross(along).length_recip()));
    let on_b = -(at_c * per_c + at_d * per_d);
    let weights = Vec4::new(-(per_c + per_d + on_b), on_b, per_c, per_d);
    let bent = (weights.y * (b - a) + weights.z * (c - a) + weights.w * (d - a)).length();
    let stiffness = bend_stiffness * 2.0 * length / (per_c.recip() + per_d.recip());
    Element {
        corners: corners.into(),
        material: Material::Hinge(spring(if bent < 1e-3 { 0.0 } else { bent }, stiffness), weights.into()),
        stiffness: stiffness * weights.abs() * weights.abs().element_sum(),
    }
}

fn of_cloth(set: &ParticleSet, cloth: &Cloth) -> Vec<Element> {
    let points = &set.points;
    let mut wings = BTreeMap::<[u32; 2], Vec<u32>>::new();
    for &[a, b, c] in &cloth.triangles {
        for [start, end, tip] in [[a, b, c], [b, c, a], [c, a, b]] {
            wings.entry([start.min(end), start.max(end)]).or_default().push(tip);
        }
    }
    let (mut elements, stiffness) = (Vec::new(), cloth.stretch_stiffness.unwrap_or(RIGID));
    if cloth.stretch_stiffness.is_none() {
        elements.extend(strands::of(set, wings.keys().copied()).into_iter().map(|(ends, length)| Element {
            corners: ends.into(),
            material: Material::Edge(Spring { only_pulls: 1, ..spring(length, RIGID) }),
            stiffness: Vec4::splat(RIGID),
        }));
    }
    for ([a, b], tips) in wings {
        let material = Material::Edge(spring(points[a as usize].distance(points[b as usize]), stiffness));
        elements.push(Element { corners: vec![a, b], material, stiffness: Vec4::splat(stiffness) });
        let bends = tips.windows(2).filter(|tips| tips[0] != tips[1] && cloth.bend_stiffness > 0.0);
        elements.extend(bends.map(|tips| hinge(points, [a, b, tips[0], tips[1]], cloth.bend_stiffness)));
    }
    elements
}

fn of_soft_body(set: &ParticleSet, soft: &SoftBody) -> Vec<Element> {
    let shear = soft.youngs_modulus / (2.0 * (1.0 + soft.poissons_ratio));
    let lame = 2.0 * shear * soft.poissons_ratio / (1.0 - 2.0 * soft.poissons_ratio);
    let element = |&corners: &[u32; 4]| {
        let ([a, b, c, d], volume) =
            (corners.map(|corner| set.points[corner as usize]), set.volume_of(corners).abs() as f32);
        let gradients = Mat3::from_cols(b - a, c - a, d - a).as_dmat3().inverse().transpose().as_mat3();
        let [x, y, z] = [0, 1, 2].map(|corner| gradients.col(corner));
        Element {
            corners: corners.into(),
            material: Material::Tetrahedron(Tetrahedron {
                second: x,
                third: y,
                fourth: z,
                shear: shear * volume,
                lame: lame * volume,
                limit: 1.0,
            }),
            stiffness: Vec4::from_array([x + y + z, x, y, z].map(Vec3::length_squared))
                * (2.0 * (lame + 2.0 * shear) * volume),
        }
    };
    soft.tetrahedra.iter().map(element).collect()
}

/// Each element, with the longest squared substep at which its full stiffness is stable.
fn with_limits(set: &ParticleSet, mean_mass: f32) -> Vec<(Element, f64)> {
    let elements = match &set.kind {
        ParticleKind::Cloth(cloth) => of_cloth(set, cloth),
        ParticleKind::Soft(soft) => of_soft_body(set, soft),
        _ => return Vec::new(),
    };
    let (masses, mut squares) = (masses(set, mean_mass), vec![[0.0; 4]; set.count()]);
    for element in &elements {
        for (&corner, stiffness) in element.corners.iter().zip(element.stiffness.to_array()) {
            squares[corner as usize][element.kind() as usize] +=
                f64::from(stiffness) / f64::from(masses[corner as usize]);
        }
    }
    // What the world holds cannot ring, and many strands end there.
    for (squares, _) in squares.iter_mut().zip(strands::fixed(set)).filter(|(_, is_fixed)| *is_fixed) {
        squares[Kind::Strand as usize] = 0.0;
    }
    let limit = |element: &Element| {
        let fastest =
            element.corners.iter().map(|&corner| squares[corner as usize][element.kind() as usize]).fold(0.0, f64::max);
        f64::from(element.kind().budget()) / fastest
    };
    elements.into_iter().map(|element| (limit(&element), element)).map(|(limit, element)| (element, limit)).collect()
}

pub fn of(set: &ParticleSet, mean_mass: f32) -> impl Iterator<Item = Element> {
    with_limits(set, mean_mass).into_iter().map(|(mut element, limit)| {
        let most = match &mut element.material {
            Material::Edge(spring) | Material::Hinge(spring, _) => &mut spring.limit,
            Material::Tetrahedron(own) => &mut own.limit,
        };
        *most = (f64::from(*most) * limit) as f32;
        element
    })
}

/// The substeps a second at which every stiffness that was given is exact.
pub fn fastest_rate(set: &ParticleSet, mean_mass: f32) -> f32 {
    let given = with_limits(set, mean_mass).into_iter().filter(|(element, _)| element.stiffness.x != RIGID);
    given.map(|(_, limit)| limit.sqrt().recip() as f32).fold(0.0, f32::max)
}
