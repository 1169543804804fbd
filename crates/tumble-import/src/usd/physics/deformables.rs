//! PhysX's particle cloth, and its surface and volume deformables in their older and newer schemas.

use super::elements::Elements;
use super::particles::{MOST_PARTICLES, SYSTEM};
use super::{Builder, meshes};
use crate::report::Error;
use crate::usd::prim::Prim;
use glam::DVec3;
use std::collections::HashMap;
use tumble_scene::internal::LONGEST_EDGE;
use tumble_scene::{Cloth, Collider, Mesh, ParticleKind, ParticleSet, ParticleSystem, ParticleSystemHandle, SoftBody};

const PARTICLE_CLOTH: &str = "PhysxParticleClothAPI";
const NEWER: &str = "OmniPhysicsDeformableBodyAPI";
const OLDER_VOLUME: &str = "PhysxDeformableBodyAPI";
const OLDER_SURFACE: &str = "PhysxDeformableSurfaceAPI";
/// PhysX's defaults, in pascals and in metres.
const MODULUS: f64 = 5e7;
const THICKNESS: f64 = 1e-3;
/// A mesh is not refined beyond this many particles.
const MOST_REFINED: usize = 100_000;
/// A volume with no tetrahedra is cut into so many cells along its longest side.
const CELLS: f64 = 10.0;
/// In a system of its own, a deformable rests on a collider at this share of a particle's radius.
const REST_SHARE: f32 = 0.1;

/// Whether a prim is marked as a deformable that moves by itself.
pub fn is_root(prim: Prim) -> bool {
    let is = |name, wanted| prim.flag(name, wanted).is_ok_and(|own| own == wanted);
    let is_older = (prim.has(OLDER_VOLUME) || prim.has(OLDER_SURFACE)) && is("physxDeformable:deformableEnabled", true);
    let is_newer = prim.has(NEWER) && is("omniphysics:deformableBodyEnabled", true);
    let is_marked = is_older || is_newer || (prim.has(PARTICLE_CLOTH) && is("physxParticle:particleEnabled", true));
    is_marked && is("omniphysics:kinematicEnabled", false) && is("physxDeformable:kinematicEnabled", false)
}

/// Whether a prim is a deformable or one of its meshes, and so no collider and no visual.
pub fn holds(prim: Prim) -> bool {
    prim.lineage().any(is_root)
}

enum Form {
    Surface(Elements<3>),
    Volume(Elements<4>),
    /// The closed surface of a volume whose tetrahedra PhysX has yet to make.
    Skin(Elements<3>),
}

/// The first of some lists of points that has any, in the world, with their velocities.
fn nodes(mesh: Prim, names: &[&str], velocities: &str) -> Result<Vec<[DVec3; 2]>, Error> {
    let lists = names.iter().map(|name| mesh.vectors(name)).collect::<Result<Vec<_>, _>>()?;
    let (points, world) = (lists.into_iter().find(|own| !own.is_empty()).unwrap_or_default(), mesh.world()?);
    let speeds = Some(mesh.vectors(velocities)?).filter(|own| own.len() == points.len()).unwrap_or_default();
    let node = |(at, &point)| {
        [world.transform_point3(point), world.transform_vector3(speeds.get::<usize>(at).copied().unwrap_or_default())]
    };
    Ok(points.iter().enumerate().map(node).collect())
}

fn surface(mesh: Prim) -> Result<Elements<3>, Error> {
    let nodes = nodes(mesh, &["points"], "velocities")?;
    let corners = meshes::all_triangles(mesh, &Vec::from_iter(nodes.iter().map(|own| own[0])))?;
    Ok(Elements { nodes, corners })
}

fn volume(mesh: Prim, nodes: Vec<[DVec3; 2]>, name: &str) -> Result<Elements<4>, Error> {
    let (corners, rest) = mesh.numbers(name)?.unwrap_or_default().as_chunks::<4>();
    let stray = corners.as_flattened().iter().find(|own| !(0.0..nodes.len() as f64).contains(own));
    if !rest.is_empty() || stray.is_some() {
        let found = stray.map_or(String::new(), |own| format!(", and has {own}"));
        return Err(mesh.error(name, format!("must be fours of places among the {} points{found}", nodes.len())));
    }
    Ok(Elements { corners: corners.iter().map(|own| own.map(|corner| corner as u32)).collect(), nodes })
}

/// Ours rest as they start.
fn check_rest(mesh: Prim, rest: &str, now: &str) -> Result<(), Error> {
    let (rest_points, points) = (mesh.vectors(rest)?, mesh.vectors(now)?);
    let spread = |all: &[DVec3]| Vec::from_iter(all.windows(2).map(|pair| pair[0].distance(pair[1])));
    let differs = spread(&rest_points).into_iter().zip(spread(&points)).any(|(a, b)| (a - b).abs() > 1e-3 * a.max(b));
    if differs {
        mesh.warn(rest, format!("{rest} is another shape than {now}; it is at rest as it starts"));
    }
    Ok(())
}

/// The prim that has the simulated mesh, and that mesh.
fn form(root: Prim) -> Result<Option<(Prim, Form)>, Error> {
    let marked = |schema| [root].into_iter().chain(root.children()).find(|own| own.has(schema));
    if let Some(mesh) = marked("OmniPhysicsVolumeDeformableSimAPI") {
        check_rest(mesh, "omniphysics:restShapePoints", "points")?;
        let own = volume(mesh, nodes(mesh, &["points"], "velocities")?, "tetVertexIndices")?;
        let source = root.target("physxDeformableBody:cookingSourceMesh").ok().flatten();
        return Ok(Some(match source.filter(|_| own.corners.is_empty()) {
            Some(skin) => (mesh, Form::Skin(surface(skin)?)),
            None => (mesh, Form::Volume(own)),
        }));
    }
    if root.has(OLDER_VOLUME) {
        let [now, rest] = ["physxDeformable:simulationPoints", "physxDeformable:simulationRestPoints"];
        check_rest(root, rest, now)?;
        let nodes = nodes(root, &[now, rest], "physxDeformable:simulationVelocities")?;
        let own = volume(root, nodes, "physxDeformable:simulationIndices")?;
        return Ok(Some((root, if own.corners.is_empty() { Form::Skin(surface(root)?) } else { Form::Volume(own) })));
    }
    let Some(mesh) = marked("OmniPhysicsSurfaceDeformableSimAPI").or((root.type_name() == "Mesh").then_some(root))
    else {
        return Ok(None);
    };
    for rest in ["omniphysics:restShapePoints", "physxParticle:restPoints", "physxDeformable:restPoints"] {
        check_rest(mesh, rest, "points")?;
    }
    let mut own = surface(mesh)?;
    if root.has(PARTICLE_CLOTH) && !root.flag("physxAutoParticleCloth:disableMeshWelding", false)? {
        own.weld();
    }
    Ok(Some((mesh, Form::Surface(own))))
}

/// A deformable's material, whose properties have one prefix in each schema.
#[derive(Clone, Copy)]
struct Material<'a>(Option<Prim<'a>>, &'static str);

impl Material<'_> {
    fn amount(self, name: &str) -> Result<Option<f64>, Error> {
        self.0.map_or(Ok(None), |prim| prim.amount(&format!("{}:{name}", self.1)))
    }

    /// Zero stands for the default.
    fn positive(self, name: &str) -> Result<Option<f64>, Error> {
        Ok(self.amount(name)?.filter(|&own| own > 0.0))
    }
}

struct Deformable<'a> {
    root: Prim<'a>,
    material: Material<'a>,
    form: Form,
}

impl Form {
    /// The longest edge that its particles would have.
    fn edge(&self) -> f64 {
        match self {
            Self::Surface(own) => own.edge_at(0.9),
            Self::Volume(own) => own.edge_at(0.5),
            Self::Skin(own) => {
                let corner = |pick: fn(DVec3, DVec3) -> DVec3| own.nodes.iter().map(|node| node[0]).reduce(pick);
                corner(DVec3::max).zip(corner(DVec3::min)).map_or(0.0, |(high, low)| (high - low).max_element() / CELLS)
            }
        }
    }
}

/// Refines a mesh until fluid and grains find no way between its particles, and gives a set its nodes.
fn lay_out<const N: usize>(root: Prim, mut own: Elements<N>, longest: f64, set: &mut ParticleSet) -> Vec<[u32; N]> {
    // The edges across a grid's cells are longer, and their gaps are no wider.
    while own.edge_at(if N == 3 { 0.6 } else { 0.4 }) > 1.01 * longest {
        if own.nodes.len() << (N - 1) > MOST_REFINED {
            root.warn("", "its mesh is too coarse for the particles of its system, which may pass through it");
            break;
        }
        own.refine();
    }
    set.points = own.nodes.iter().map(|node| node[0].as_vec3()).collect();
    if own.nodes.iter().any(|node| node[1] != DVec3::ZERO) {
        set.velocities = own.nodes.iter().map(|node| node[1].as_vec3()).collect();
    }
    own.corners
}

impl<'a> Builder<'a> {
    fn deformable(&self, root: Prim<'a>) -> Result<Option<Deformable<'a>>, Error> {
        let unused = ["physics:collisionEnabled", "physxDeformable:restPoints", "physxDeformable:simulationIndices"];
        let cooked =
            ["omniphysics:restTetVtxIndices", "omniphysics:restTriVtxIndices", "omniphysics:restBendAnglesDefault"];
        for part in root.subtree() {
            unused
                .into_iter()
                .chain(cooked)
                .chain(part.property_names("physxCollision:"))
                .for_each(|own| part.pass(own));
        }
        let mut found = form(root)?;
        match &mut found {
            Some((_, Form::Surface(own) | Form::Skin(own))) => own.tidy(),
            Some((_, Form::Volume(own))) => own.tidy(),
            None => {}
        }
        let Some((mesh, form)) = found.filter(|(_, form)| form.edge() > 0.0) else {
            root.warn("", "it has no triangles with area, or tetrahedra with volume; it is left out");
            root.subtree().for_each(Prim::pass_all);
            return Ok(None);
        };
        let schemas = [
            ("OmniPhysicsDeformableMaterialAPI", "omniphysics"),
            ("OmniPhysicsSurfaceDeformableMaterialAPI", "omniphysics"),
            ("PhysxDeformableBodyMaterialAPI", "physxDeformableBodyMaterial"),
            ("PhysxDeformableSurfaceMaterialAPI", "physxDeformableSurfaceMaterial"),
        ];
        let mut material = Material(None, "");
        for (schema, prefix) in schemas.into_iter().filter(|_| !root.has(PARTICLE_CLOTH)) {
            material = self.bound(mesh, schema)?.map_or(material, |own| Material(Some(own), prefix));
        }
        Ok(Some(Deformable { root, material, form }))
    }

    /// The system of the deformables that name none: the stage's first that is on, or else one that suits their meshes.
    fn common_system(&mut self, all: &[Deformable]) -> Result<ParticleSystemHandle, Error> {
        let running = Vec::from_iter(self.scene.particle_systems().filter(|(_, own)| own.enabled));
        if let Some(&(first, own)) = running.first() {
            if running.len() > 1 {
                let name = own.name.as_deref().unwrap_or_default();
                all.iter().for_each(|own| own.root.warn("", format!("it meets only the particles of {name}")));
            }
            return Ok(first);
        }
        let radius = all.iter().map(|own| own.form.edge()).fold(f64::MAX, f64::min) as f32 / LONGEST_EDGE;
        let mut system =
            ParticleSystem::with_spacing(2.0 * radius).name("deformables").rest_offset(REST_SHARE * radius);
        let friction = all.first().map(|own| own.material.amount("dynamicFriction")).transpose()?.flatten();
        system.material.friction = friction.map_or(system.material.friction, |own| own as f32);
        Ok(self.scene.add_particle_system(system))
    }

    fn particle_cloth(&self, root: Prim) -> Result<Cloth, Error> {
        let automatic = root.has("PhysxAutoParticleClothAPI").then_some(1.5);
        let listed = root.numbers("physxParticle:springStiffnesses")?.unwrap_or_default();
        let stiffness = root.positive("physxAutoParticleCloth:springStretchStiffness")?.or(automatic);
        let stiffness = stiffness.or(listed.iter().copied().reduce(f64::max)).filter(|&own| own > 0.0);
        ["physxParticle:springIndices", "physxParticle:springRestLengths"].into_iter().for_each(|own| root.pass(own));
        let mut cloth = Cloth::default().self_collision(root.flag("physxParticle:selfCollision", true)?);
        cloth.stretch_stiffness = stiffness.map(|own| (own * self.kilograms) as f32);
        Ok(cloth)
    }

    fn deformable_set(
        &self,
        own: Deformable,
        system: ParticleSystemHandle,
        longest: f64,
    ) -> Result<ParticleSet, Error> {
        let Deformable { root, material, form } = own;
        let (unit, is_newer) = (f64::from(self.scene.settings.length_unit), root.has(NEWER));
        let modulus = |name| Ok::<_, Error>(material.positive(name)?.map(|own| own * self.kilograms));
        let young = modulus("youngsModulus")?.unwrap_or(MODULUS / unit);
        let poisson = material.amount("poissonsRatio")?.unwrap_or(if is_newer { 0.25 } else { 0.45 }).min(0.49);
        let given = self.given_amount(root)?;
        let mass = root.positive("omniphysics:mass")?.map(|own| own * self.kilograms).or(given.mass);
        let density = given.density.or(modulus("density")?);
        let touches_itself = root.flag("physxDeformable:selfCollision", false)?
            | root.flag("physxDeformableBody:selfCollision", false)?;
        let mut set = ParticleSet::new(system, ParticleKind::Granular).name(root.path());
        (set.mass, set.density) = (mass.map(|own| own as f32), density.map(|own| own as f32));
        let soft = SoftBody::new(young as f32).poissons_ratio(poisson as f32).self_collision(touches_itself);
        set.kind = match form {
            Form::Surface(own) if root.has(PARTICLE_CLOTH) => {
                // Refining it must not make it heavier.
                let whole = self.scene.particle_system(system)?.offsets(unit as f32).solid_rest * 2.0;
                let of_system = self.scene.particle_system(system)?.density.or(self.scene.settings.particle_density);
                let density = set.density.or(of_system).unwrap_or(self.scene.settings.default_density() as f32);
                set.mass = set.mass.or(Some(density * whole.powi(3) * own.nodes.len() as f32));
                self.particle_cloth(root)?.triangles(lay_out(root, own, longest, &mut set)).into()
            }
            Form::Surface(own) => {
                let thickness = material.positive("surfaceThickness")?.or(material.positive("thickness")?);
                let thickness = thickness.unwrap_or(THICKNESS * unit);
                let area: f64 = own.corners.iter().map(|&corners| own.measure(corners)).sum();
                let density = density.unwrap_or(self.scene.settings.default_density());
                set.mass = set.mass.or(Some((density * area * thickness) as f32));
                // A net of equal triangles stretches as a sheet does whose modulus is so many times an edge's stiffness.
                let stretch = 0.75f64.sqrt() * modulus("surfaceStretchStiffness")?.unwrap_or(young) * thickness;
                let bend = modulus("surfaceBendStiffness")?.unwrap_or(young) * thickness.powi(3);
                let cloth = Cloth::default().stretch_stiffness(stretch as f32).self_collision(touches_itself);
                let cloth = cloth.bend_stiffness((bend / (12.0 * (1.0 - poisson * poisson))) as f32);
                cloth.triangles(lay_out(root, own, longest, &mut set)).into()
            }
            Form::Volume(own) => soft.tetrahedra(lay_out(root, own, longest, &mut set)).into(),
            Form::Skin(own) => {
                let vertices = Vec::from_iter(own.nodes.iter().map(|node| node[0].as_vec3()));
                set.kind = soft.into();
                let filled =
                    Mesh::new(&vertices, &own.corners).and_then(|own| self.scene.filled(set, Collider::new(own)));
                return filled.map_err(|cause| root.place().error(cause));
            }
        };
        Ok(set)
    }

    /// `systems` are by the indices of their prims. Every other set must have been added.
    pub fn add_deformables(&mut self, systems: &HashMap<usize, ParticleSystemHandle>) -> Result<(), Error> {
        for prim in
            self.prims_where(|own| [NEWER, OLDER_VOLUME, OLDER_SURFACE, PARTICLE_CLOTH].iter().any(|it| own.has(it)))
        {
            if !is_root(prim) {
                prim.warn("", "a deformable that is off or kinematic is not simulated");
                prim.subtree().for_each(Prim::pass_all);
            }
        }
        let all = self.prims_where(is_root).into_iter().filter_map(|root| self.deformable(root).transpose());
        let system_of = |root: Prim| systems.get(&root.target(SYSTEM).ok()??.index).copied();
        let (named, others): (Vec<_>, Vec<_>) =
            all.collect::<Result<Vec<_>, _>>()?.into_iter().partition(|own| system_of(own.root).is_some());
        let common = (!others.is_empty()).then(|| self.common_system(&others)).transpose()?;
        let loose = Vec::from_iter(self.scene.particle_sets().map(|(_, set)| set.system));
        let mut total: usize = self.scene.particle_sets().map(|(_, set)| set.count()).sum();
        for own in named.into_iter().chain(others) {
            let (root, Some(handle)) = (own.root, system_of(own.root).or(common)) else { continue };
            let system = self.scene.particle_system(handle)?;
            let friction = system.material.friction;
            if let Some(asked) = own.material.amount("dynamicFriction")?.filter(|&own| own as f32 != friction) {
                root.warn("", format!("its friction is that of its particle system, {friction}, and not {asked:.3}"));
            }
            let radius = system.offsets(self.scene.settings.length_unit).solid_rest;
            let longest = if loose.contains(&handle) { f64::from(LONGEST_EDGE * radius) } else { f64::INFINITY };
            let set = self.deformable_set(own, handle, longest)?;
            total += set.count();
            if total > MOST_PARTICLES {
                return Err(root.place().error(format!("the stage has more than {MOST_PARTICLES} particles")));
            }
            self.scene.add_particle_set(set);
        }
        Ok(())
    }
}
