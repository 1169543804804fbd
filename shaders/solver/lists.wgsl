// Runs a sweep over part of a colour's list, for either schedule.
import package::plan;
import package::colouring::colours;
import package::solver::sweep;

const WARM_START = 0u;
const SOLVE = 1u;
const BOUNCE = 2u;

// `kind` applies to SOLVE.
fn visit(list: u32, first: u32, end: u32, stride: u32, action: u32, kind: u32) {
    if first >= end {
        return;
    }
    let is_leftover = plan::COLOURED && list == colours::LEFTOVER;
    var index = first;
    // The test is at the end because lavapipe runs a `for` loop's body once more, with every lane masked off.
    loop {
        let slot = colours::entry(list, index);
        if action == WARM_START {
            sweep::warm_start(slot, is_leftover);
        } else if action == SOLVE {
            sweep::solve(slot, is_leftover, kind);
        } else {
            sweep::bounce(slot, is_leftover);
        }
        index += stride;
        continuing {
            break if index >= end;
        }
    }
}
