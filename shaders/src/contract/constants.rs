//! The numbers that the host and the shaders must agree on.

constants! {
    /// Numbers that stand for "endless" or "absent".
    pub mod numbers in "common::constants" {
        /// Stands for "endless" or "absent". Differences and small multiples of it stay finite.
        FAR: f32 = 1e30;
        /// The size of a plane, wherever one is needed.
        ENDLESS: f32 = 1e9;
        NONE: u32 = u32::MAX;
        /// A party to a contact is a body slot, a collider slot with this bit, or NONE for anyone.
        COLLIDER: u32 = 1 << 31;
    }

    /// The kinds of shape.
    pub mod shape in "common::tables" {
        /// A ball or a capsule: everything within `radius` of a segment along Y.
        ROUNDED: u32 = 0;
        CUBOID: u32 = 1;
        PLANE: u32 = 2;
        /// Along Y. The table holds these two like a capsule, but their `size` is the half extents.
        CYLINDER: u32 = 3;
        CONE: u32 = 4;
        ELLIPSOID: u32 = 5;
        HULL: u32 = 6;
        /// A part of a mesh or a height field, and never a collider.
        TRIANGLE: u32 = 7;
        COMPOUND: u32 = 8;
        MESH: u32 = 9;
        HEIGHT_FIELD: u32 = 10;
    }

    /// Of a collider's topology.
    pub mod collider in "common::tables" {
        /// The rank of a collider on a body that the scene describes as fixed. Those of the world rank one higher.
        FIXED_RANK: u32 = u32::MAX - 1;
        /// Its form: the kind of shape; three flags; four bits for each combining rule; and its signed priority.
        SHAPE_BITS: u32 = 255;
        IS_SENSOR: u32 = 256;
        IS_LUBRICATED: u32 = 512;
        /// Its `record` is then that of its [`super::VariantRecord`]s, and `pieces` is their number.
        HAS_VARIANTS: u32 = 1024;
        FRICTION_RULE_SHIFT: u32 = 16;
        RESTITUTION_RULE_SHIFT: u32 = 20;
        PRIORITY_SHIFT: u32 = 24;
    }

    /// The flags in a body's parameters.
    pub mod body in "common::tables" {
        /// Which mass properties are given outright, and not derived from the colliders.
        GIVEN_MASS: u32 = 1;
        GIVEN_CENTER: u32 = 2;
        GIVEN_INERTIA: u32 = 4;
        /// Beside those: continuous collision is on.
        CONTINUOUS: u32 = 8;
        /// Particles pass through it; or it does not feel them.
        UNCOUPLED: u32 = 16;
        ONE_WAY: u32 = 32;
        STARTS_ASLEEP: u32 = 64;
    }

    /// The records of hulls, compounds, meshes and height fields.
    pub mod atlas in "shapes::atlas" {
        /// The quads of a record's header: the layout of its kind; a `ShapeMass`; `BvhBounds`; and a `HeightGrid`.
        LAYOUT: u32 = 0;
        MASS: u32 = 1;
        BOUNDS: u32 = 4;
        GRID: u32 = 5;
        HEADER: u32 = 6;
    }

    /// An atlas that is too large for a buffer.
    pub mod large_atlas in "common::bindings" {
        /// The width of its texture.
        ATLAS_LINE: u32 = 8192;
    }

    /// Of a hull's record.
    pub mod hull in "shapes::hull" {
        /// Marks the end of a list of vertices, or of a fan.
        LAST: u32 = 1 << 31;
    }

    /// Of a surface's record.
    pub mod triangle in "shapes::triangle" {
        TWO_SIDED: u32 = 1;
        CLOSED: u32 = 2;
        /// An edge's word holds two bends, as seen from the front and from the back. The lowest bit of each says whether the
        /// triangle is blunt on that side: no rim or sharp ridge touches it.
        BLUNT: u32 = 1;
        /// The bend of a rim. Flat is 0, and a valley is negative.
        RIM: f32 = 1.0;
        /// About 30 degrees.
        SHARP: f32 = 0.18;
    }

    /// The broadphase's two hierarchies.
    pub mod bvh in "broadphase::bvh" {
        MOVING: u32 = 0;
        FIXED: u32 = 1;
        /// The levels that one workgroup builds in the GPU plan.
        LEVELS_TOGETHER: u32 = 4;
    }

    /// The first words of the word arena, which tell the host about all of a chunk's environments.
    pub mod report in "state::progress" {
        /// The most contact slots and events that any has needed.
        CONTACT_REPORT: u32 = 0;
        EVENT_REPORT: u32 = 1;
        /// Whether any has taken a step in which it was not dormant, since the host cleared this.
        AWAKE_REPORT: u32 = 2;
        REPORT_WORDS: u32 = 3;
    }

    /// The parts of a sweep in the wide schedule.
    pub mod domains in "colouring::domains" {
        /// The grids are numbered from 0, and the other two parts follow them.
        GRIDS: u32 = 3;
        REMAINDER: u32 = 3;
        OVERFLOW: u32 = 4;
    }

    /// The runs of a list that is sorted within each.
    pub mod runs in "common::constants" {
        /// A run with more items than this is sorted by a kernel of its own.
        LONG_RUN: u32 = 1024;
    }

    /// The sweeps of the rigid solver.
    pub mod sweep in "solver::sweep" {
        /// Kinds of solving sweep. The biased one pushes overlaps apart; a relax then takes that speed out again.
        BIASED: u32 = 0;
        RELAX: u32 = 1;
        LAST_RELAX: u32 = 2;
    }

    /// The impacts of a substep.
    pub mod impacts in "impacts::reflections" {
        /// About the most loop iterations that a lane spends on them. Mesa 22 allows an invocation 65,535.
        ITERATIONS: u32 = 12_000;
    }

    /// The word that describes a joint's form.
    pub mod joint in "state::joint_graph" {
        /// A joint has six rows: three along its frame's axes, and three about them. Its form starts with a bit for each row
        /// that is locked.
        HINGE_SHIFT: u32 = 6;
        PRESENT: u32 = 0x100;
        /// Its first row is the distance between the anchors.
        DISTANCE: u32 = 0x200;
        COUPLING: u32 = 0x400;
        /// Both of those. It is a coupling with no terms, and its `CableRecord` lies where they would end.
        CABLE: u32 = 0x600;
        ARTICULATED: u32 = 0x800;
        /// It is solved in a colour. Of an articulated joint, that solves only the limits of a ball.
        IS_COLOURED: u32 = 0x1000;
        THRUSTER: u32 = 0x2000;
        /// Then three bits a row: the number of its axis, or NO_AXIS.
        AXIS_SHIFT: u32 = 14;
        NO_AXIS: u32 = 7;
    }

    /// The word that describes a segment's form.
    pub mod segment in "trees::model" {
        /// Kinds of segment. A ball is three, whose axes are the child's and of which the first takes the whole rotation.
        BASE: u32 = 0;
        WELD: u32 = 1;
        SLIDE: u32 = 2;
        SPIN: u32 = 3;
        HINGE: u32 = 4;
        BALL: u32 = 5;
        LAST_OF_BALL: u32 = 7;
        KIND_BITS: u32 = 7;
        /// Flags. It has a body of its own; it ends a joint.
        HAS_BODY: u32 = 8;
        ENDS_JOINT: u32 = 16;
        /// It is a base that can move, or one of that base's six freedoms.
        FLOATS: u32 = 32;
        /// Its body is always kinematic; or it may be.
        DRIVEN: u32 = 64;
        STEERABLE: u32 = 128;
        /// A contact or an attachment may act on it or below it.
        REACHED: u32 = 256;
        /// Its freedom is a term of a coupling or of a ball's limit.
        IS_TERM: u32 = 512;
        /// It is the link of a floating base with no other links.
        LONE: u32 = 1024;
        /// Its link only slides, on a base that cannot move. MuJoCo takes the inverse weights of such a body from its mass alone.
        SLIDER: u32 = 2048;
        /// Only of the articulations. Its tree's base is dynamic; its parent is that base; forces can turn its parent.
        IN_FLOATING_TREE: u32 = 4096;
        ON_BASE: u32 = 8192;
        BELOW_TURNING: u32 = 16384;
    }

    /// The rest of the table of trees.
    pub mod multibody in "trees::model" {
        /// Kinds of axis: one segment's own, a weighted sum of those, the whole angle of a ball, and a thruster's.
        SINGLE: u32 = 0;
        COUPLING: u32 = 1;
        CONE: u32 = 2;
        THRUSTER: u32 = 3;
        /// The length of a cable, whose terms are all the freedoms that move it.
        CABLE: u32 = 4;
        /// Beside a candidate's shape: another collider owns a pair with it.
        IS_OTHER: u32 = 256;
    }

    /// The parts of a free-form joint in MuJoCo's model, which key its blocks.
    pub mod attachment in "multibody::attachments" {
        /// Its locked rows.
        SLIDES: u32 = 0;
        TURNS: u32 = 1;
        /// Then each row has four parts, and so does a ball's cone.
        FIRST_OF_ROWS: u32 = 2;
        CONE_ROW: u32 = 6;
        /// The four: its spring, damper and armature together; its motor; its friction; and its limits.
        PASSIVE: u32 = 0;
        MOTOR: u32 = 1;
        FRICTION: u32 = 2;
        LIMIT: u32 = 3;
    }

    /// The word by which a particle lists a hinge or a tetrahedron: its kind, its first quad, and the corner.
    pub mod element in "particles::elastic" {
        HINGE: u32 = 0;
        TETRAHEDRON: u32 = 1;
        KIND_SHIFT: u32 = 30;
        QUAD_SHIFT: u32 = 2;
    }

    /// The kinds of an edge of cloth. Strands only pull, and an anchored one leads to a pin in the world.
    pub mod edge in "particles::elastic" {
        SPRING: u32 = 0;
        STRAND: u32 = 1;
        ANCHORED_STRAND: u32 = 2;
    }

    /// The kinds of record in a job that gathers readings. Those that one function measures are numbered in a row.
    pub mod reading in "jobs::records" {
        POSITION: u32 = 0;
        ROTATION: u32 = 1;
        DIRECTION: u32 = 2;
        LINEAR_VELOCITY: u32 = 3;
        ANGULAR_VELOCITY: u32 = 4;
        ACCELEROMETER: u32 = 5;
        ANGULAR_ACCELERATION: u32 = 6;
        GYRO: u32 = 7;
        VELOCIMETER: u32 = 8;
        FORCE: u32 = 9;
        TORQUE: u32 = 10;
        TOUCH: u32 = 11;
        AXIS_POSITION: u32 = 12;
        AXIS_VELOCITY: u32 = 13;
        AXIS_EFFORT: u32 = 14;
        CENTER_OF_MASS: u32 = 15;
        CENTER_VELOCITY: u32 = 16;
        ANGULAR_MOMENTUM: u32 = 17;
        SPATIAL_VELOCITIES: u32 = 18;
        SPATIAL_INERTIAS: u32 = 19;
        CONTACT_WRENCHES: u32 = 20;
        CONTACT: u32 = 21;
        PARAMETERS: u32 = 22;
        CONSTANTS: u32 = 23;
        STEPS: u32 = 24;
        FAULTS: u32 = 25;
        RAYS: u32 = 26;
        ADJUSTMENT: u32 = 27;
        JACOBIAN: u32 = 28;
        MASS_MATRIX: u32 = 29;
        BIAS_FORCES: u32 = 30;
    }

    /// How a shape is drawn.
    pub mod look in "looks::shading" {
        /// Its texture repeats in each unit of length; its corners have texture coordinates; its triangles are seen from behind
        /// too; it has a material.
        PER_UNIT: u32 = 1;
        HAS_COORDINATES: u32 = 2;
        TWO_SIDED: u32 = 4;
        HAS_MATERIAL: u32 = 8;
        /// It is the water's surface.
        IS_WATER: u32 = 16;
        /// Its triangles are those of a hull or a compound, which have an inside.
        IS_SOLID: u32 = 64;
        /// Its material has a cutoff, which is the byte at this shift.
        HAS_CUTOFF: u32 = 32;
        CUTOFF_SHIFT: u32 = 8;
        /// Two bits at this shift, for the width and the height, say that its texture is clamped; and the next two, mirrored.
        WRAP_SHIFT: u32 = 16;
        /// The capsules that a rope is drawn as.
        ROPE_PIECES: u32 = 12;
        MOST_LIGHTS: u32 = 8;
        /// The words of a `Light` and of a `Placed` shape.
        LIGHT_WORDS: u32 = 12;
        PLACED_WORDS: u32 = 32;
        /// The pixels along a side of what one workgroup traces.
        TILE_SIDE: u32 = 8;
    }

    /// What a contact sensor remembers.
    pub mod track in "observe::contact_sums" {
        /// Its history of forces follows these.
        TRACK_HEADER_QUADS: u32 = 2;
    }

    /// What a motor's dynamics remember.
    pub mod motor in "state::motor_state" {
        /// The steps of commands that it keeps, and all its quads.
        RING: u32 = 32;
        AXIS_QUADS: u32 = 38;
        /// How an end effector steers it: not at all, by its target position, or by its effort with no gains.
        UNSTEERED: u32 = 0;
        BY_POSITION: u32 = 1;
        BY_EFFORT: u32 = 2;
    }

    /// A particle's tag.
    pub mod particle in "particles::state" {
        /// A particle's tag: its id, its system, these flags, and how many walls it has. NONE marks an empty place.
        ID_BITS: u32 = 0x3f_ffff;
        SYSTEM_SHIFT: u32 = 22;
        /// It is part of a cloth or a soft body.
        JOINED: u32 = 1 << 27;
        /// It was put where it overlaps others, and has not yet made room.
        FRESH: u32 = 1 << 28;
        WALLS_SHIFT: u32 = 29;
        /// The scene's own word for a particle has its set in place of the id, and these in place of the last two.
        SELF_COLLIDES: u32 = 1 << 28;
        SPARE: u32 = 1 << 29;
    }

    /// What ends with a substep of the particles.
    pub mod particle_substep in "particles::state" {
        /// The first argument of a substep's kernels.
        ENDS_ROUND: u32 = 1;
        ENDS_SUBSTEP: u32 = 2;
        ENDS_STEP: u32 = 4;
    }

    /// The bits of a status's `notices`.
    pub mod notice in "state::progress" {
        /// A particle had more neighbours than its system allows, in the last step.
        NEIGHBOURS_CAPPED: u32 = 1;
        /// A call has had too few spare particles to emit, since the last reset.
        OUT_OF_PARTICLES: u32 = 2;
    }

    /// The job that emits particles at given points.
    pub mod emission in "jobs::emission" {
        /// It counts the spare particles in blocks of this many.
        BLOCK: u32 = 256;
    }

    /// Of neighbourhoods.
    pub mod particle_system in "particles::systems" {
        /// Solids are neighbours within this many times the distance at which they touch, if that is beyond the usual radius.
        SOLID_REACH: f32 = 1.3;
        /// The largest share of their difference in velocity that neighbours lose in a round. It caps the viscosity.
        MOST_BLENDING: f32 = 0.6;
    }

    /// The flags of a contact as users get it.
    pub mod touch in "observe::touches" {
        TOUCHING: u32 = 1;
        SENSOR: u32 = 2;
    }

    /// Events have the flags of touches, and this one.
    pub mod event in "observe::events" {
        BREAK: u32 = 4;
    }

    /// Results whose number varies.
    pub mod list in "jobs::job" {
        /// A list of results starts with a quad that holds its full length.
        LIST_HEADER: u32 = 4;
    }

    /// Net forces.
    pub mod force_sums in "jobs::force_sums" {
        /// The largest term's bits, then the low and high word of each component.
        SUM_WORDS: u32 = 7;
    }

    /// The parts of a joint's frames.
    pub mod unset_frames in "jobs::joints" {
        /// What `capture_frames` is to take from the bodies' present poses.
        PARENT_ANCHOR: u32 = 1;
        CHILD_ANCHOR: u32 = 2;
        REST_ROTATION: u32 = 4;
    }

    /// The kernels that one dispatch can stand for.
    pub mod chain in "jobs::chain" {
        /// They run in the order of their bits.
        ADD_NOISE: u32 = 1;
        CLEAR_REGIONS: u32 = 2;
        RESTART_BODIES: u32 = 4;
        RESTART_JOINTS: u32 = 8;
        DRIVE_BODIES: u32 = 16;
        WRITE_AXES: u32 = 32;
        FOLLOW_JOINTS: u32 = 64;
        DERIVE_BODIES: u32 = 128;
        DERIVE_BOXES: u32 = 256;
        DERIVE_FIXED_BOXES: u32 = 512;
    }

    /// Where a section of an environment is.
    pub mod space in "jobs::transfer" {
        /// Spaces: the arenas, then the public buffers.
        TABLES: u32 = crate::Arena::Tables as u32;
        SCRATCH: u32 = crate::Arena::Scratch as u32;
        WORDS: u32 = crate::Arena::Words as u32;
        STATES: u32 = 4;
        STATUSES: u32 = 5;
    }

    /// What a parameter's words mean, where that calls for more than a check of their range.
    pub mod meaning in "jobs::parameters" {
        PLAIN: u32 = 0;
        /// Only its last number, the gravity scale, may be negative.
        MATERIAL: u32 = 1;
        /// Its two numbers must both be positive, or neither.
        SOLREF: u32 = 2;
        /// A rectangle has two, and collides as a prism that is as deep as its diagonal is long.
        HALF_EXTENTS: u32 = 3;
        /// In 2D, it has only a z.
        ABOUT_AXES: u32 = 4;
        /// The share of a speed that is lost each second, which is stored as a rate.
        FRACTION: u32 = 5;
    }
}
