//! The edges, hinges and tetrahedra of cloth and soft bodies, as `shaders/particles/elastic.wgsl` reads them.

use super::strands;
use glam::{Mat3, Vec3, Vec4};
use std::collections::BTreeMap;
use tumble_scene::{Cloth, ParticleKind, ParticleSet, SoftBody};
use tumble_shaders::contract::{Edge, Hinge, SetParameters, Tetrahedron, Words, edge, element};

/// Stands in for the stiffness of an edge that is as stiff as it can be.
pub const RIGID: f32 = 1e20;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Edge,
    /// See [`strands`].
    Strand,
    Hinge,
    Tetrahedron,
}

impl Kind {
    /// The share of the fastest mode that elements of this kind may correct in a substep. No mode is the fastest for
    /// all kinds at once, and with contacts none may get over 1.5.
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
    /// Its kind among the constants of `edge`, and its length at rest. An anchored strand's first end is the pin.
    Edge(u32, f32),
    Hinge(Hinge),
    Tetrahedron(Tetrahedron),
}

/// Its stiffness is for a unit of its set's, which calls can change.
pub struct Element {
    /// The indices of the element's particles within their set.
    pub corners: Vec<u32>,
    material: Material,
    /// What the element adds to a bound on each corner's squared frequency, times the corner's mass.
    stiffness: Vec4,
    /// The most that the set's stiffness times the squared substep may be, for the element to be stable.
    limit: f32,
}

impl Element {
    fn new(corners: impl Into<Vec<u32>>, material: Material, stiffness: Vec4) -> Self {
        Self { corners: corners.into(), material, stiffness, limit: 0.0 }
    }

    fn kind(&self) -> Kind {
        match self.material {
            Material::Edge(edge::SPRING, _) => Kind::Edge,
            Material::Edge(..) => Kind::Strand,
            Material::Hinge(..) => Kind::Hinge,
            Material::Tetrahedron(_) => Kind::Tetrahedron,
        }
    }

    /// The first corner that the element moves. What the world holds cannot ring, though many strands end there.
    fn first_moved(&self) -> usize {
        matches!(self.material, Material::Edge(edge::ANCHORED_STRAND, _)).into()
    }

    /// For an edge or a strand: each end that it moves, with its record there. `first` is the id of the set's first particle.
    pub fn ends(&self, first: u32) -> impl Iterator<Item = (u32, Edge)> {
        (self.first_moved()..2).filter_map(move |end| {
            let Material::Edge(kind, rest_length) = self.material else { return None };
            Some((
                self.corners[end],
                Edge { other_end: first + self.corners[1 - end], rest_length, limit: self.limit, kind },
            ))
        })
    }

    /// For any other element: its kind among the constants of `element`, and the quads that follow that of its corners.
    pub fn record(&self) -> Option<(u32, Vec<[u32; 4]>)> {
        match self.material {
            Material::Edge(..) => None,
            Material::Hinge(own) => Some((element::HINGE, Hinge { limit: self.limit, ..own }.quads().into())),
            Material::Tetrahedron(own) => {
                Some((element::TETRAHEDRON, Tetrahedron { limit: self.limit, ..own }.quads().into()))
            }
        }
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

fn hinge(points: &[Vec3], corners: [u32; 4]) -> Element {
    let [a, b, c, d] = corners.map(|corner| points[corner as usize]);
    let (length, along) = (a.distance(b), (b - a).normalize());
    // For each wing, the share of the edge at its foot, and one over its height.
    let [(at_c, per_c), (at_d, per_d)] =
        [c, d].map(|tip| ((tip - a).dot(along) / length, (tip - a).cross(along).length_recip()));
    let on_b = -(at_c * per_c + at_d * per_d);
    let weights = Vec4::new(-(per_c + per_d + on_b), on_b, per_c, per_d);
    let bent = (weights.y * (b - a) + weights.z * (c - a) + weights.w * (d - a)).length();
    let stiffness = 2.0 * length / (per_c.recip() + per_d.recip());
    let rest_curvature = if bent < 1e-3 { 0.0 } else { bent };
    let material = Material::Hinge(Hinge { weights: weights.into(), rest_curvature, stiffness, ..Hinge::default() });
    Element::new(corners, material, stiffness * weights.abs() * weights.abs().element_sum())
}

fn of_cloth(set: &ParticleSet, cloth: &Cloth, has_strands: bool) -> Vec<Element> {
    let points = &set.points;
    let mut wings = BTreeMap::<[u32; 2], Vec<u32>>::new();
    for &[a, b, c] in &cloth.triangles {
        for [start, end, tip] in [[a, b, c], [b, c, a], [c, a, b]] {
            wings.entry([start.min(end), start.max(end)]).or_default().push(tip);
        }
    }
    let mut elements = Vec::new();
    if cloth.stretch_stiffness.is_none() && has_strands {
        elements.extend(strands::of(set, wings.keys().copied()).into_iter().map(|strand| {
            let kind = if strand.is_anchored { edge::ANCHORED_STRAND } else { edge::STRAND };
            Element::new(strand.ends, Material::Edge(kind, strand.length), Vec4::ONE)
        }));
    }
    for ([a, b], tips) in wings {
        let material = Material::Edge(edge::SPRING, points[a as usize].distance(points[b as usize]));
        elements.push(Element::new([a, b], material, Vec4::ONE));
        let bends = tips.windows(2).filter(|tips| tips[0] != tips[1] && cloth.bend_stiffness > 0.0);
        elements.extend(bends.map(|tips| hinge(points, [a, b, tips[0], tips[1]])));
    }
    elements
}

fn of_soft_body(set: &ParticleSet, soft: &SoftBody) -> Vec<Element> {
    let shear = 0.5 / (1.0 + soft.poissons_ratio);
    let lame = 2.0 * shear * soft.poissons_ratio / (1.0 - 2.0 * soft.poissons_ratio);
    let element = |&corners: &[u32; 4]| {
        let ([a, b, c, d], volume) =
            (corners.map(|corner| set.points[corner as usize]), set.volume_of(corners).abs() as f32);
        let gradients = Mat3::from_cols(b - a, c - a, d - a).as_dmat3().inverse().transpose().as_mat3();
        let [x, y, z] = [0, 1, 2].map(|corner| gradients.col(corner));
        let (shear, lame) = (shear * volume, lame * volume);
        let material = Material::Tetrahedron(Tetrahedron { second: x, third: y, fourth: z, shear, lame, limit: 0.0 });
        let squares = Vec4::from_array([x + y + z, x, y, z].map(Vec3::length_squared));
        Element::new(corners, material, squares * (2.0 * (lame + 2.0 * shear)))
    };
    soft.tetrahedra.iter().map(element).collect()
}

fn with_limits(set: &ParticleSet, mean_mass: f32, has_strands: bool) -> Vec<Element> {
    let mut elements = match &set.kind {
        ParticleKind::Cloth(cloth) => of_cloth(set, cloth, has_strands),
        ParticleKind::Soft(soft) => of_soft_body(set, soft),
        _ => return Vec::new(),
    };
    let (masses, mut squares) = (masses(set, mean_mass), vec![[0.0; 4]; set.count()]);
    for element in &elements {
        let corners = element.corners.iter().zip(element.stiffness.to_array());
        for (&corner, stiffness) in corners.skip(element.first_moved()) {
            squares[corner as usize][element.kind() as usize] +=
                f64::from(stiffness) / f64::from(masses[corner as usize]);
        }
    }
    for element in &mut elements {
        let kind = element.kind();
        let fastest = element.corners.iter().map(|&corner| squares[corner as usize][kind as usize]).fold(0.0, f64::max);
        element.limit = (f64::from(kind.budget()) / fastest) as f32;
    }
    elements
}

pub fn of(set: &ParticleSet, mean_mass: f32) -> Vec<Element> {
    with_limits(set, mean_mass, true)
}

/// For each stiffness, the most that it times the squared substep may be for it to be exact in all these elements.
pub fn budgets(elements: &[Element]) -> SetParameters {
    let least = |kind| elements.iter().filter(|own| own.kind() == kind).map(|own| own.limit).fold(f32::MAX, f32::min);
    let [stretch_stiffness, bend_stiffness, youngs_modulus] = [Kind::Edge, Kind::Hinge, Kind::Tetrahedron].map(least);
    SetParameters { stretch_stiffness, bend_stiffness, youngs_modulus, ..SetParameters::default() }
}

/// The substeps a second at which every stiffness that was given is exact.
pub fn fastest_rate(set: &ParticleSet, mean_mass: f32) -> f32 {
    let most = || budgets(&with_limits(set, mean_mass, false));
    let square = match &set.kind {
        ParticleKind::Cloth(Cloth { stretch_stiffness: None, bend_stiffness: 0.0, .. }) => 0.0,
        ParticleKind::Cloth(cloth) => {
            let most = most();
            (cloth.stretch_stiffness.unwrap_or(0.0) / most.stretch_stiffness)
                .max(cloth.bend_stiffness / most.bend_stiffness)
        }
        ParticleKind::Soft(soft) => soft.youngs_modulus / most().youngs_modulus,
        _ => 0.0,
    };
    square.sqrt()
}
