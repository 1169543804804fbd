//! The records of the topology: what all of a group's environments share, and no setter changes.

use glam::Vec3;

structs! {
    /// The topology starts with one for each collider slot.
    pub struct ColliderRecord in "common::tables" from Topology {
        body: u32,
        /// The kind of shape, with the flags and fields of [`super::collider`].
        form: u32,
        /// Memberships and filter.
        collision_groups: [u32; 2],
        solver_groups: [u32; 2],
        /// Of a pair, the collider with the lower rank owns it. It follows from the scene alone, so that keys never change.
        rank: u32,
        /// The body's next collider, or NONE.
        next: u32,
        /// In the atlas: the shape, and the compound of its convex pieces. Either may be NONE.
        record: u32,
        pieces: u32,
        /// For a shape in the atlas, the radius of a ball around it.
        extent: f32,
        /// Against particles.
        contact_offset: f32,
    }

    /// A contact sensor that every step keeps track of.
    pub struct TrackRecord in "observe::tracks" from Topology {
        /// The word at which the parties of its own side start. Those of the other follow.
        parties: u32,
        own_count: u32,
        against_count: u32,
        /// Its first quad among an environment's tracks, and the steps in its history.
        track: u32,
        history: u32,
        padding: Vec3,
    }

    pub struct EffectorRecord in "state::effector_state" from Topology {
        /// The site.
        position: Vec3,
        body: u32,
        rotation: [f32; 4],
        /// The quad of its first [`DrivenAxis`], and their number.
        axes: u32,
        axis_count: u32,
        /// As in the `Chain` of `kinematics/reaching.wgsl`.
        reach: f32,
        turns: f32,
        stiffness: f32,
        angular_stiffness: f32,
        posture_stiffness: f32,
        damping_ratio: f32,
        /// How it steers its motors; see [`super::motor`].
        mode: u32,
        padding: Vec3,
    }

    pub struct DrivenAxis in "state::effector_state" from Topology {
        axis: u32,
        /// Counted from its tree's base.
        segment: u32,
        /// Of the command, as the axis's actuators bound it.
        range: [f32; 2],
    }

    /// An entry of a body's list of exclusions, or of a collider's list of contact pairs.
    pub struct Exception in "common::exceptions" from Topology {
        /// The exclusion's number, or the pair's other collider.
        key: u32,
        /// The pair's friction, restitution and rolling resistance.
        material: Vec3,
    }

    /// The same for a pair in MuJoCo's model, whose material is a parameter.
    pub struct SoftException in "common::exceptions" from Topology {
        key: u32,
        pair: u32,
        padding: [u32; 2],
    }

    pub struct JointGraphHeader in "state::joint_graph" from Topology {
        colour_count: u32,
        /// The word at which it is listed where each colour's runs start.
        colours: u32,
        padding: [u32; 2],
    }

    pub struct JointRecord in "state::joint_graph" from Topology {
        parent: u32,
        child: u32,
        /// See [`super::joint`].
        form: u32,
        /// The next joint of its run, or NONE.
        next: u32,
        /// The first quad of a coupling's terms or a thruster's two [`Thrust`]s, and the quad after the last.
        terms: [u32; 2],
        axis_count: u32,
        is_rope: u32,
    }

    pub struct CouplingTerm in "state::joint_graph" from Topology {
        axis: u32,
        /// The axis's constraint row in its joint.
        row: u32,
        /// NONE unless the joint is articulated.
        segment: u32,
        weight: f32,
    }

    /// Its [`CablePoint`]s follow, from the parent to the child.
    pub struct CableRecord in "state::joint_graph" from Topology {
        point_count: u32,
        /// The number of its first point among those of all cables.
        first_point: u32,
        /// One of its bodies, which is dynamic if any is.
        mover: u32,
        /// Whether any of them is a link.
        is_linked: u32,
    }

    /// An end or a sheave, in its body's frame. An end has its position among the joint's parameters instead.
    pub struct CablePoint in "state::joint_graph" from Topology {
        position: Vec3,
        body: u32,
        axis: Vec3,
        radius: f32,
        /// How the length follows the position, in the pose that the scene describes.
        gradient: Vec3,
        padding: u32,
    }

    /// A force or a torque for a unit of effort.
    pub struct Thrust in "state::joint_graph" from Topology {
        vector: Vec3,
        /// Whether it is in the world's axes, and not the body's.
        in_world: u32,
    }

    pub struct BodyJoints in "state::joint_graph" from Topology {
        /// NONE unless a tree moves the body.
        segment: u32,
        /// The first body of those that it is welded to.
        weld: u32,
        /// The first quad of its [`JointExclusion`]s, and the quad after the last.
        exclusions: [u32; 2],
    }

    /// A joint that rules out contacts with another body while it is on.
    pub struct JointExclusion in "state::joint_graph" from Topology {
        other: u32,
        joint: u32,
        padding: [u32; 2],
    }

    pub struct TreeHeader in "trees::model" from Trees {
        segment_count: u32,
        /// Segments of one level do not depend on each other. A single lane has them all in one level, in their order.
        level_count: u32,
        axis_count: u32,
        /// Axes of the kind SINGLE come first.
        single_count: u32,
        /// The quads at which lists start.
        levels: u32,
        axes: u32,
        bodies: u32,
        paths: u32,
        attachments: u32,
        attachment_count: u32,
        colliders: u32,
        collider_count: u32,
        /// Of the forces, in a step.
        evaluations: u32,
        impratio: f32,
        /// The most freedoms between a base and a link.
        depth: u32,
        /// The candidate pairs of colliders.
        pair_count: u32,
        /// The quads of scratch at which each of these starts.
        axis_work: u32,
        path_work: u32,
        block_work: u32,
        block_quads: u32,
        /// Only of the articulations: how many bases there are, and the quad at which they are listed.
        tree_count: u32,
        trees: u32,
        /// Only in joint space: how many segments are LONE.
        lone_count: u32,
        padding: u32,
    }

    /// One for each segment follows the header. `Segment` in the shader explains the fields.
    pub struct SegmentRecord in "trees::model" from Trees {
        parent: u32,
        end: u32,
        form: u32,
        depth: u32,
        offset: Vec3,
        body: u32,
        rotation: [f32; 4],
        direction: Vec3,
        axis: u32,
        anchor: Vec3,
        base: u32,
        path: u32,
        entry: u32,
        axis_id: u32,
        padding: u32,
    }

    pub struct Level in "trees::model" from Trees {
        /// The first of the quads that list its segments, and the quad after the last.
        first: u32,
        end: u32,
        padding: [u32; 2],
    }

    pub struct AxisRecord in "trees::model" from Trees {
        kind: u32,
        id: u32,
        terms: u32,
        term_count: u32,
    }

    pub struct AxisTerm in "trees::model" from Trees {
        segment: u32,
        weight: f32,
        padding: [u32; 2],
    }

    /// It follows a thruster's one term, which is its link. Vectors are in the link's axes unless a flag says otherwise.
    pub struct LinkThrust in "trees::model" from Trees {
        force: Vec3,
        force_in_world: u32,
        torque: Vec3,
        torque_in_world: u32,
        /// From the link's origin.
        arm: Vec3,
        padding: u32,
    }

    /// Up to two blocks of a free-form joint.
    pub struct Attachment in "trees::model" from Trees {
        joint: u32,
        /// The first of them, as [`super::attachment`] numbers them.
        part: u32,
        padding: [u32; 2],
    }

    /// A collider of an unrolled kernel.
    pub struct CandidateRecord in "trees::model" from Trees {
        link: u32,
        /// With the flag IS_OTHER.
        shape: u32,
        /// A bit for each collider with which it owns a pair.
        others: [u32; 2],
    }

    /// A dedicated block. These follow the colliders, in the order of their keys.
    pub struct DedicatedRecord in "trees::model" from Trees {
        owner: u32,
        other: u32,
        /// Its pair's first block, and the one after its last.
        first: u32,
        end: u32,
    }

    /// What the fluid's kernel gives on a cubic lattice at rest.
    pub struct Lattice in "particles::systems" from Topology {
        /// The sums of the kernel and of its squared slopes.
        rest_sum: f32,
        rest_slopes: f32,
        /// What the layer behind a wall adds to the first, and the gap at which that ends.
        wall_sum: f32,
        wall_range: f32,
        /// What it adds to the moment for a unit of its slope, across the wall and along it.
        wall_lever_across: f32,
        wall_lever_along: f32,
        /// What makes a kernel's sum a Laplacian, and what that sum gains for a unit of compression.
        laplacian: f32,
        sensitivity: f32,
        /// The force between neighbours for a unit of surface tension, and the share of the range within which they repel.
        tension_force: f32,
        tension_core: f32,
    }

    pub struct SystemRecord in "particles::systems" from Topology {
        /// The radius of a neighbourhood and of each phase, and the side of a cell.
        range: f32,
        fluid_radius: f32,
        solid_radius: f32,
        cell: f32,
        rest_offset: f32,
        contact_offset: f32,
        collision_groups: [u32; 2],
        lattice: Lattice,
        /// It is 0 if no two of its particles can meet.
        most_neighbours: u32,
        first_drain: u32,
        drain_count: u32,
        air_density: f32,
        /// A fluid's least viscosity, over the square root of its gravity.
        calming: f32,
        padding: u32,
    }

    pub struct DrainRecord in "particles::lifecycle" from Topology {
        position: Vec3,
        first_padding: u32,
        rotation: [f32; 4],
        half_extents: Vec3,
        last_padding: u32,
    }

    /// A set of particles, with its emitter.
    pub struct SetRecord in "particles::sets" from Topology {
        first_particle: u32,
        body: u32,
        /// The quad and the number of the points of a layer of the stream. With no emitter there are none.
        points: u32,
        point_count: u32,
        position: Vec3,
        padding: u32,
        direction: Vec3,
        spacing: f32,
    }

    /// What holds a particle of a cloth or a soft body.
    pub struct Joins in "particles::state" from Topology {
        /// The quad at which its [`Edge`]s start, and their number.
        first_edge: u32,
        edge_count: u32,
        padding: [u32; 2],
        /// Where the words of its other elements start, and their number. See [`super::element`].
        first: u32,
        count: u32,
        /// The quad of its pin, or NONE.
        pin: u32,
        /// The number of a cloth's faces at the particle. Their words come next, each the quad of a face's corners.
        faces: u32,
    }

    pub struct PinRecord in "particles::pins" from Topology {
        /// In the frame of the body that holds it.
        point: Vec3,
        body: u32,
    }

    /// An edge or a strand, as one of its ends has it.
    pub struct Edge in "particles::elastic" from Topology {
        other_end: u32,
        rest_length: f32,
        /// The most that the set's stiffness times the squared substep may be.
        limit: f32,
        /// One of the constants of [`super::edge`].
        kind: u32,
    }

    /// It follows the quad of its corners.
    pub struct Hinge in "particles::elastic" from Topology {
        /// Each corner's weight in the curvature.
        weights: [f32; 4],
        rest_curvature: f32,
        /// For a unit of the set's own stiffness, which times the squared substep may be at most the limit.
        stiffness: f32,
        limit: f32,
        padding: u32,
    }

    /// It follows the quad of its corners. Each vector is the gradient of a corner's shape function.
    pub struct Tetrahedron in "particles::elastic" from Topology {
        second: Vec3,
        /// Lame's two parameters for a unit of Young's modulus, times the volume.
        shear: f32,
        third: Vec3,
        lame: f32,
        fourth: Vec3,
        /// The most that the squared substep may be.
        limit: f32,
    }
}
