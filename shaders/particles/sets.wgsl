// Particle sets: their records, and the parameters that calls can set for each environment.
import package::variant;
import package::common::arena;
import package::common::bindings::params;
import package::particles::state;

fn number_of(id: u32) -> u32 {
    return state::id_of(state::described(id).tag);
}

fn record(number: u32) -> SetRecord {
    return load_set_record(params.particle_sets + SET_RECORD_QUADS * number);
}

fn parameters(number: u32) -> SetParameters {
    return load_set_parameters(arena::start(variant::SET_TABLE) + number * variant::SET_TABLE_QUADS);
}
