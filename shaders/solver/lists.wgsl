// Runs a Gauss-Seidel sweep over part of a colour's list of contacts, for either schedule.
import package::variant;
import package::colouring::colours;
import package::solver::sweep;
import package::state::contact;

fn context_of(list: u32) -> sweep::Context {
    return sweep::Context(variant::OVERFLOWS && list == colours::OVERFLOW, false, vec2u(), vec2f(), false, 0.0);
}

fn warm_start(list: u32, first: u32, end: u32, stride: u32) {
    if first >= end {
        return;
    }
    var index = first;
    contact::by_place = true;
    // The test is at the end because lavapipe runs a `for` loop's body once more, with every lane masked off.
    loop {
        sweep::warm_start(colours::entry(list, index), context_of(list));
        index += stride;
        continuing {
            break if index >= end;
        }
    }
    contact::by_place = false;
}

// `kind` is as for `sweep::solve`.
fn solve(list: u32, first: u32, end: u32, stride: u32, kind: u32) {
    if first >= end {
        return;
    }
    let context = context_of(list);
    var index = first;
    contact::by_place = true;
    loop {
        let slot = colours::entry(list, index);
        _ = sweep::solve(slot, context, kind);
        if variant::PACKED && kind == sweep::LAST_RELAX {
            contact::unpack(slot);
        }
        index += stride;
        continuing {
            break if index >= end;
        }
    }
    contact::by_place = false;
}
