// The colours, textures, lights and cameras that calls have given an environment. What no call has set is zero.
import package::variant;
import package::common::arena;
import package::common::constants::NONE;

fn is_held(item: u32) -> bool {
    return variant::LOOKS_VARY && item != NONE;
}

fn or_else(own: LookVector, described: vec3f) -> vec3f {
    return select(described, own.value, own.is_set != 0.0);
}

// `region` has the colours of colliders or of bodies.
fn color(region: u32, item: u32) -> LookVector {
    if is_held(item) {
        return load_look_vector(arena::start(region) + item);
    }
    return LookVector();
}

fn material(number: u32) -> MaterialLook {
    if is_held(number) {
        return load_material_look(arena::start(variant::MATERIAL_LOOKS) + number * MATERIAL_LOOK_QUADS);
    }
    return MaterialLook();
}

fn light(number: u32) -> LightLook {
    if is_held(number) {
        return load_light_look(arena::start(variant::LIGHT_LOOKS) + number * LIGHT_LOOK_QUADS);
    }
    return LightLook();
}

fn camera(number: u32) -> CameraLook {
    if is_held(number) {
        return load_camera_look(arena::start(variant::CAMERA_LOOKS) + number * CAMERA_LOOK_QUADS);
    }
    return CameraLook();
}
