// Which nodes an impact has reached, and when. A tree counts as one node.
import package::variant;
import package::common::constants::NONE;
import package::state::strikes;
import package::trees::stepped;

// One end of a constraint.
struct End {
    node: u32,
    segment: u32,
    gives_way: bool,
}

fn is_link(end: End) -> bool {
    return variant::ARTICULATIONS && end.segment != NONE;
}

fn index_of(end: End) -> u32 {
    @if(articulations) {
        if is_link(end) {
            return stepped::last_link(stepped::base_of(end.segment));
        }
    }
    return end.node;
}

fn time_of(end: End) -> f32 {
    return select(0.0, strikes::time(index_of(end)), end.gives_way);
}

// When either end was last struck, or 0 if neither has been.
fn time(a: End, b: End) -> f32 {
    return max(time_of(a), time_of(b));
}

fn note_end(end: End, at: f32, number: u32) {
    if end.gives_way {
        strikes::strike(index_of(end), select(at, 0.0, is_link(end)));
        if is_link(end) {
            strikes::raise(strikes::PUSHED_LINK, number);
        }
    }
}

// Marks both ends as struck at the time `at`, in the pass `number`.
fn note(a: End, b: End, at: f32, number: u32) {
    note_end(a, at, number);
    note_end(b, at, number);
}
