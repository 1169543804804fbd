//! The structs that the host and the shaders both read from buffers.

structs! {
    /// One chunk of a group's environments. Lengths are in the scene's units.
    pub struct Params in "common::bindings" {
        env_count: u32,
        /// Where the chunk's first environment is in its group, and in the bound parts of `states` and `statuses`.
        first_env: u32,
        first_state: u32,
        first_status: u32,
        /// With the world's, which is slot 0.
        body_slots: u32,
        collider_count: u32,
        joint_slots: u32,
        contact_capacity: u32,
        /// An environment that holds more events than this stalls.
        event_capacity: u32,
        /// While missed steps are replayed, an environment stops when its clock reaches this.
        replaying: u32,
        replay_until: u32,
        /// 0 while all environments share their parameters.
        table_stride: u32,
        kept_stride: u32,
        scratch_stride: u32,
        word_stride: u32,
        /// The quad of `tables` at which the topology ends and the parameters start.
        table_start: u32,
        /// Words of the topology: where each body's first collider is named, the list of candidates, and the exceptions.
        first_colliders: u32,
        candidate_table: u32,
        exceptions: u32,
        /// The word at which each collider's threshold for events is, and the scene's own.
        event_thresholds: u32,
        event_threshold: f32,
        /// The quad of the topology at which the joints start.
        joint_graph: u32,
        /// The quad at which `trees/model.wgsl` starts.
        multibody: u32,
        /// The quad at which the records of `observe/tracks.wgsl` start, and their number.
        tracks: u32,
        track_count: u32,
        /// The same for those of `state/effector_state.wgsl`.
        effectors: u32,
        effector_count: u32,
        moving_colliders: u32,
        /// In each grid of `colouring/domains.wgsl`, or 0 if the environments are too small to need any.
        domain_count: u32,
        kinds_vary: u32,
        observes_contacts: u32,
        observes_events: u32,
        observes_accelerations: u32,
        observes_joint_forces: u32,
        substeps: u32,
        simplified_friction: u32,
        /// 0 to follow the substep rate.
        contact_frequency: f32,
        contact_damping_ratio: f32,
        max_push_speed: f32,
        slop: f32,
        margin: f32,
        recycling: f32,
        restitution_threshold: f32,
        length_unit: f32,
        /// The side of a cell of the grid along which the broadphase sorts.
        cell_size: f32,
        particle_count: u32,
        /// Quads of the topology at which `particles/` finds these.
        particle_systems: u32,
        particle_sets: u32,
        particle_starts: u32,
        particle_joins: u32,
        particle_faces: u32,
        /// The faces of cloth that collide.
        face_count: u32,
        /// The hashed grid: its cells less one, and what a step along Y and along Z adds to a key.
        cell_mask: u32,
        cell_step_y: u32,
        cell_step_z: u32,
        /// Of each neighbour list, with the one that ends it.
        list_entries: u32,
        /// In each of the bodies' substeps; and the particles' substeps in each round.
        particle_rounds: u32,
        round_substeps: u32,
        /// One over a typical particle's momentum, so that sums in fixed point suit any size.
        per_particle_impulse: f32,
        /// One more than the deepest selective wake could be, or 0 if islands wake whole.
        wake_stages: u32,
        wake_padding: u32,
    }

    /// An environment's row of the public status buffer.
    pub struct Status in "common::bindings" {
        steps: u32,
        faults: u32,
        /// The contact slots that the environment needs.
        contacts: u32,
        /// Whether it is waiting for a buffer to grow. It sits out steps and jobs until then.
        stalled: u32,
        /// How many of the simulation's steps it is past. Unlike `steps`, a reset does not put this back.
        clock: u32,
        /// Whether it was stalled when the buffers last grew, and its clock then.
        resumed: u32,
        resumed_at: u32,
        /// The constants of `notice`.
        notices: u32,
    }

    /// One call between steps. A position in `io` of 0 means that there is no such thing.
    pub struct JobHeader in "jobs::job" {
        /// The chosen environments: a run from `first_env`, or pairs of environment and row at `env_list`.
        env_count: u32,
        first_env: u32,
        env_list: u32,
        /// A word for each row. Environments with a 0 are left out.
        mask: u32,
        /// The steps that were queued before the job.
        time: u32,
        /// Whether it only reads, so that even a stalled environment takes part.
        reads: u32,
        /// Four lists: the items that values or results belong to, and the bodies, colliders and joints that are affected.
        /// An absent list is 0, 1, 2 and so on.
        item_count: u32,
        items: u32,
        body_count: u32,
        bodies: u32,
        collider_count: u32,
        colliders: u32,
        joint_count: u32,
        joints: u32,
        tree_count: u32,
        /// Where values or results are. Either stride may be 0.
        values: u32,
        row_stride: u32,
        item_stride: u32,
        /// Where the values are, and their stride, for a job that has results too.
        inputs: u32,
        input_stride: u32,
        /// Zeroed words that the kernels may work in.
        workspace: u32,
        /// The words of one value. Those with a bit in `checked` must be from `low` to `high`.
        width: u32,
        checked: u32,
        low: f32,
        high: f32,
        /// A bit for each word that must be 0, to stay in the plane.
        zeros: u32,
        /// Whether they are integers, and where a quaternion starts among them, or NONE.
        whole: u32,
        quaternion: u32,
        operation: u32,
        /// Where the records that the host has attached start. The comment of each kernel that has any gives their layout.
        records: u32,
        /// The constants of `chain` that apply.
        chained: u32,

        /// For parameters and sections: the region and the quads of an item. If items are axes, `item_quads` are those of a joint.
        region: u32,
        item_quads: u32,
        axis_quads: u32,
        /// For parameters: the first word to write in an item's quads, and one of the constants of `meaning`.
        first_word: u32,
        meaning: u32,
        /// What a body has thereby been given; and the word of a switch that is thereby turned on, or 0.
        given: u32,
        switch_word: u32,
        /// For sections: one of the constants of `space`; and whether the environment came from a group with other features.
        space: u32,
        from_other_features: u32,

        /// For bodies: the items that one invocation loads; the steps to the next pose; whether a joint on each has changed.
        run_length: u32,
        step_count: u32,
        joint_changed: u32,
        /// For joints: which command is set; where each actuator's successor on its axis is listed; the constants of
        /// `unset_frames` that apply; and whether restarted joints keep where they are and how they move.
        command: u32,
        successors: u32,
        unset_frames: u32,
        keeps_motion: u32,

        /// For sections and particles: the item that comes first, if there is no list.
        first_item: u32,
        /// For particles: how many from there are restarted, or may be emitted; and the body that holds a pin.
        particle_count: u32,
        holder: u32,

        /// For queries: the results that a list has room for.
        result_capacity: u32,
        /// For readings: where the runs of rays, of dynamics and of adjustments are listed.
        ray_runs: u32,
        dynamics_runs: u32,
        adjustment_runs: u32,
        /// For noise: where each row's key is, and the spread of each word of a row.
        keys: u32,
        spreads: u32,
        /// For net forces: how many keys there are, and a bit for each of their forms.
        key_count: u32,
        key_forms: u32,
        /// For resuming: the most contacts and events that an environment may have.
        most_contacts: u32,
        most_events: u32,
    }
}
