// The job that chooses a variant or a scale. Its items are bodies, and the kernels of `derive.wgsl` follow it.
import package::variant;
import package::common::tables;
import package::common::constants::NONE;
import package::jobs::job::{enter_item, job, Invocation};
import package::jobs::values;

fn choose(slot: u32) {
    var choice = tables::choice(slot);
    var own = tables::load_collider_parameters(tables::collider_quad(slot));
    // A density that is not the last variant's is the collider's, which a call may have changed.
    choice.density = select(own.density, choice.density, own.density == tables::variant_of(tables::record_of(slot), choice).density);
    choice.variant = select(choice.variant, values::number(0u), job.operation == variant::CHOOSE_VARIANT);
    choice.scale = select(choice.scale, values::number(0u), job.operation == variant::CHOOSE_SCALE);
    tables::store_variant_choice(tables::choice_quad(slot), choice);
    let chosen = tables::variant_of(tables::record_of(slot), choice);
    own.size = chosen.size * choice.scale;
    own.radius = chosen.radius * choice.scale;
    own.position = chosen.position * choice.scale;
    own.rotation = chosen.rotation;
    if job.operation == variant::CHOOSE_VARIANT {
        own.density = select(chosen.density, choice.density, chosen.density < 0.0);
    }
    tables::store_collider_parameters(tables::collider_quad(slot), own);
}

@compute @workgroup_size(variant::WORKGROUP)
fn choose_variants(at: Invocation) {
    let index = enter_item(at);
    if index == NONE || !values::is_sound() {
        return;
    }
    for (var walk = tables::colliders_of(index); tables::has_more(walk); walk = tables::after(walk)) {
        if (tables::record_of(walk.slot).form & tables::HAS_VARIANTS) != 0u {
            choose(walk.slot);
        }
    }
}
