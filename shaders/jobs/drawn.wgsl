// Places what cameras and pictures draw, with each environment's own sizes, variants and looks. The job's records start with a
// `StageRecord`. A row gets MOST_LIGHTS lights, and then the shapes.
import package::variant;
import package::bodies::derive;
import package::common::{math, tables};
import package::common::constants::NONE;
import package::jobs::job::{enter, job, put_quad, quaternion, row, row_start, vector, word, Invocation};
import package::jobs::ropes;
import package::looks::{parameters, shading};
import package::looks::shading::{Light, Placed};
import package::state::{body, water};
import package::trees::kinematics::Frame;

fn stage() -> StageRecord {
    return load_stage_record(job.records);
}

fn row_at() -> u32 {
    return select(job.workspace + row * stage().stride, row_start, stage().is_result != 0u);
}

fn light_at(number: u32) -> u32 {
    return row_at() + number * shading::LIGHT_WORDS;
}

fn shape_at(number: u32) -> u32 {
    return light_at(shading::MOST_LIGHTS) + number * shading::PLACED_WORDS;
}

fn number_at(at: u32) -> f32 {
    return bitcast<f32>(word(at));
}

fn light(number: u32) -> Light {
    let at = light_at(number);
    return Light(vector(at), word(at + 3u), vector(at + 4u), number_at(at + 7u), vector(at + 8u), word(at + 11u));
}

// Compilers drop the loads of fields that are not used.
fn shape(number: u32) -> Placed {
    let at = shape_at(number);
    return Placed(
        vector(at), word(at + 3u), quaternion(at + 4u), vector(at + 8u), number_at(at + 11u), vector(at + 12u), number_at(at + 15u),
        quaternion(at + 16u), vector(at + 20u).xy, word(at + 22u), word(at + 23u),
        number_at(at + 24u), number_at(at + 25u), number_at(at + 26u), word(at + 27u), vector(at + 28u).xy, word(at + 30u), word(at + 31u),
    );
}

fn put_with(at: u32, value: vec3f, last: u32) {
    put_quad(at, vec4u(bitcast<vec3u>(value), last));
}

// A body's frame; or if what it carries does not turn with it, the world's axes at its origin.
fn carrier(index: u32, turns: u32) -> Frame {
    let shown = derive::public_state(index);
    return Frame(shown.position, select(math::NO_ROTATION, shown.rotation, turns != 0u));
}

fn place_light(number: u32) {
    let own = load_light_record(stage().lights + number * LIGHT_RECORD_WORDS);
    let given = parameters::light(own.number);
    let frame = carrier(own.body, own.turns);
    let position = frame.position + math::rotate(frame.rotation, parameters::or_else(given.position, own.position));
    let way = select(own.direction, given.direction.value, given.direction.is_set != 0.0 && any(given.direction.value != vec3f()));
    put_with(light_at(number), position, own.is_sun);
    put_with(light_at(number) + 4u, normalize(math::rotate(frame.rotation, way)), bitcast<u32>(own.cosine));
    put_with(light_at(number) + 8u, parameters::or_else(given.color, own.color), own.shadows);
}

// The colours that calls give a collider, a body and a material take the place of others in that order.
fn put_look(at: u32, own: ShapeRecord) {
    var material = load_material_record(stage().materials + (own.material + 1u) * MATERIAL_RECORD_WORDS);
    let given = parameters::material(own.material);
    var color = select(material.color, own.color, own.has_color != 0u);
    color = vec4f(parameters::or_else(given.color, color.rgb), color.a);
    color = vec4f(parameters::or_else(parameters::color(variant::BODY_COLORS, own.body), color.rgb), color.a);
    color = vec4f(parameters::or_else(parameters::color(variant::COLLIDER_COLORS, own.collider), color.rgb), color.a);
    material.texture = select(material.texture, min(u32(given.texture), stage().texture_count - 1u), given.has_texture != 0.0);
    put_with(at + 16u, shading::from_srgb(color.rgb), bitcast<u32>(color.a));
    put_quad(at + 20u, vec4u(bitcast<vec2u>(material.repeat), material.texture, material.flags | own.flags));
    put_with(at + 24u, vec3f(material.specular, material.shininess, material.emission), own.id);
}

fn place_rope(at: u32, own: ShapeRecord) {
    let piece = ropes::piece(own.rope, own.piece);
    let way = piece.last - piece.first;
    let upward = way * math::side_of(way.y);
    put_with(at, piece.first + 0.5 * way, select(NONE, own.kind, piece.is_on));
    put_quad(at + 4u, bitcast<vec4u>(normalize(vec4f(upward.z, 0.0, -upward.x, length(way) + upward.y + 1e-12))));
    put_quad(at + 8u, bitcast<vec4u>(vec4f(0.0, 0.5 * length(way), 0.0, own.radius)));
}

fn place_water(at: u32, own: ShapeRecord) {
    let given = water::parameters();
    put_with(at, given.water_level * water::up(), own.kind);
    put_with(at + 8u, water::up(), bitcast<u32>(given.wave_amplitude));
    put_with(at + 12u, select(vec3f(), water::onward() * water::wave_number(), water::has_waves()), bitcast<u32>(water::phase()));
    put_with(at + 24u, vec3f(1.0, 1.0, 0.0), own.id);
}

fn place_shape(number: u32) {
    var record = stage().shapes + number * SHAPE_RECORD_WORDS;
    let listed = load_shape_record(record);
    let shown = derive::public_state(listed.body);
    var is_on = listed.body == body::WORLD || (shown.flags & body::ENABLED) != 0u;
    var scale = 1.0;
    var size = vec4f();
    if listed.collider != NONE {
        let collider = tables::collider(listed.collider);
        is_on &= collider.enabled;
        size = vec4f(collider.size, collider.radius);
        if variant::VARIANTS && listed.choices != 0u {
            let chosen = word(listed.choices + u32(tables::choice(listed.collider).variant));
            is_on &= chosen != NONE;
            record = select(chosen, record, chosen == NONE);
            scale = collider.scale;
        }
    }
    let own = load_shape_record(record);
    size = select(vec4f(own.size, own.radius) * scale, size, own.is_sized != 0u);
    let at = shape_at(number);
    put_with(at, shown.position + math::rotate(shown.rotation, own.position * scale), select(NONE, own.kind, is_on));
    put_quad(at + 4u, bitcast<vec4u>(math::compose(shown.rotation, own.rotation)));
    put_quad(at + 8u, bitcast<vec4u>(size));
    put_with(at + 12u, own.center * scale, bitcast<u32>(scale));
    put_look(at, own);
    put_quad(at + 28u, vec4u(bitcast<vec2u>(own.extent), own.record, own.source));
    if variant::JOINTS && own.rope != NONE {
        place_rope(at, own);
    }
    if variant::WATER && (own.flags & shading::IS_WATER) != 0u {
        place_water(at, own);
    }
}

@compute @workgroup_size(variant::WORKGROUP)
fn place_drawn(at: Invocation) {
    let number = enter(at, stage().shape_count + stage().light_count);
    if number < stage().shape_count {
        place_shape(number);
    } else if number != NONE {
        place_light(number - stage().shape_count);
    }
}
