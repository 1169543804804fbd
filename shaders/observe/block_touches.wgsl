// Makes touches, the contact records that users read, from the blocks of the last evaluation in MuJoCo's model. Each
// point of contact is a block, and the first point of each part gets one touch for all its points.
import package::common::{settings, tables};
import package::common::constants::NONE;
import package::multibody::{blocks, history, records};
import package::observe::touches::{SENSOR, Touch, TOUCHING};
import package::state::progress;

fn measure(slot: u32) -> Touch {
    let key = records::load_bits(slot, records::KEY).xyz;
    var touch = Touch(vec4u(key, 0u), vec4f(), vec3f(), 0.0, vec3f());
    if key.x == NONE || records::load(slot, records::TANGENT).w != 0.0 {
        return touch;
    }
    let normal = records::load(slot, records::NORMAL);
    let first = records::load(slot, records::POINT);
    var gap = first.w;
    // The centre of pressure: offsets from the first point, weighted by normal impulse, with the sum of weights in w.
    var center = vec4f();
    for (var block = slot; block < progress::contact_count() && all(records::load_bits(block, records::KEY).xyz == key); block++) {
        let point = records::load(block, records::POINT);
        let impulse = blocks::impulse_of(blocks::rows_of(block), history::impulses(history::OF_LAST_STEP, block)).linear;
        touch.force += impulse * settings::substep_rate;
        center += vec4f(point.xyz - first.xyz, 1.0) * dot(impulse, normal.xyz);
        gap = min(gap, point.w);
        touch.points += 1.0;
    }
    touch.key.w = TOUCHING | select(0u, SENSOR, tables::collider(key.x).sensor || tables::collider(key.y).sensor);
    touch.point = vec4f(first.xyz + center.xyz / max(center.w, 1e-30), gap + normal.w);
    touch.normal = normal.xyz;
    return touch;
}
