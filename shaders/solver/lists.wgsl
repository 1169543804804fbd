// Runs a Gauss-Seidel sweep over part of a colour's list of contacts, for either schedule.
import package::variant;
import package::colouring::colours;
import package::solver::sweep;

const WARM_START = 0u;
const SOLVE = 1u;

// `kind` applies to SOLVE. Returns whether the contact needs no more visits in this sweep.
fn act(slot: u32, context: sweep::Context, action: u32, kind: u32) -> bool {
    if action == WARM_START {
        sweep::warm_start(slot, context);
        return true;
    }
    return sweep::solve(slot, context, kind);
}

fn context_of(list: u32) -> sweep::Context {
    return sweep::Context(variant::OVERFLOWS && list == colours::OVERFLOW, false, vec2u(), vec2f(), false, 0.0);
}

fn visit(list: u32, first: u32, end: u32, stride: u32, action: u32, kind: u32) {
    if first >= end {
        return;
    }
    let context = context_of(list);
    var index = first;
    // The test is at the end because lavapipe runs a `for` loop's body once more, with every lane masked off.
    loop {
        _ = act(colours::entry(list, index), context, action, kind);
        index += stride;
        continuing {
            break if index >= end;
        }
    }
}
