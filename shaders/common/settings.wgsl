// The settings that may differ between environments. Entering an environment loads them.

var<private> gravity: vec3f;
var<private> time_step: f32;
var<private> substep: f32;
var<private> substep_rate: f32;
// Which substep this is, in the kernels that apply forces.
var<private> substep_number: u32;
// The bias rate and mass scale of a soft contact between two bodies that give way, and of one against a body that does
// not.
var<private> softness: vec2f;
var<private> firm_softness: vec2f;

fn adopt(own_gravity: vec3f, own_time_step: f32, substeps: vec4f, contacts: vec4f) {
    gravity = own_gravity;
    time_step = own_time_step;
    substep = substeps.x;
    substep_rate = substeps.y;
    softness = contacts.xy;
    firm_softness = contacts.zw;
}

// Against gravity, or zero if there is none.
fn upward() -> vec3f {
    return -gravity * inverseSqrt(max(dot(gravity, gravity), 1e-30));
}
