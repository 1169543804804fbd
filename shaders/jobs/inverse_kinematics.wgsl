// The job that solves inverse kinematics, and changes nothing. Its items are the segments to solve for, and its record is an
// `IkRecord`. A row of results has their positions; 1 if they reach the pose; and their errors in distance and in angle.
//
// Each dispatch is one attempt, since Mesa 22 bounds an invocation's loops. The first starts from where the joints are, and
// the others from random positions. A row of workspace counts them.
import package::variant;
import package::common::{math, random};
import package::common::constants::{FAR, NONE};
import package::jobs::job::{enter, entry, job, put, quaternion, row, row_start, vector, word, Invocation};
import package::jobs::records::put_number;
import package::kinematics::{placing, reaching};
import package::state::{joint_state, node};
import package::trees::{kinematics, model, work};

const ITERATIONS = 48u;

fn listed(number: u32) -> model::Segment {
    return model::segment(entry(job.items, number));
}

fn move_to(segment: model::Segment, position: f32) {
    let wound = select(vec2f(position, 0.0), joint_state::wound(position, 0.0), model::kind(segment) == model::HINGE);
    work::store(segment.index, work::STATE, vec4f(wound, 0.0, 0.0));
}

// Within its limits, and within half a turn or a reach of where it is.
fn random_position(chain: reaching::Chain, segment: model::Segment, attempt: u32) -> f32 {
    let limits = joint_state::given_parameters(segment.axis_id).limits;
    let span = select(select(math::PI, 0.5 * math::PI, model::kind(segment) >= model::BALL), chain.reach, model::kind(segment) == model::SLIDE);
    let middle = select(clamp(reaching::position(segment), limits.x, limits.y), 0.5 * (limits.x + limits.y), limits.y - limits.x < 2.0 * span);
    let low = max(limits.x, middle - span);
    let high = min(limits.y, middle + span);
    return 0.5 * (low + high) + random::noise(vec2u(), segment.axis_id, attempt, 0.5 * (high - low), 0.0);
}

fn sizes(error: node::Motion) -> vec2f {
    return vec2f(length(error.linear), length(error.angular));
}

fn cost(chain: reaching::Chain, errors: vec2f) -> f32 {
    return length(errors / vec2f(chain.reach, 1.0));
}

@compute @workgroup_size(variant::WORKGROUP)
fn attempt_ik(at: Invocation) {
    if enter(at, 1u) == NONE || word(row_start + job.item_count) != 0u {
        return;
    }
    let verdict = row_start + job.item_count;
    let attempt = word(job.workspace + row);
    put(job.workspace + row, attempt + 1u);
    let own = load_ik_record(job.records);
    let chain = reaching::chain_to(own.body, own.position, own.rotation, own.reach, own.turns);
    let base = model::segment(model::segment(chain.link).base);
    let given = job.inputs + row * job.input_stride;
    var goal = kinematics::Frame(vector(given) - placing::take_up(base).position, math::NO_ROTATION);
    if own.turns != 0.0 {
        goal.rotation = normalize(quaternion(given + 3u));
    }
    for (var index = base.index; index < base.end; index++) {
        work::store(index, reaching::STEP, vec4f());
    }
    for (var number = 0u; number < job.item_count; number++) {
        work::store(listed(number).index, reaching::STEP, vec4f(1.0, 0.0, 0.0, 0.0));
        if attempt == 0u {
            put_number(row_start + number, reaching::position(listed(number)));
        } else {
            move_to(listed(number), random_position(chain, listed(number), attempt));
        }
    }
    var best = select(vector(verdict).yz, vec2f(FAR), attempt == 0u);
    // A goal from a GPU buffer has not been checked.
    let is_sound = math::is_finite(vector(given)) && math::is_finite(goal.rotation.xyz + goal.rotation.w);
    var least = select(cost(chain, best), FAR, attempt == 0u);
    for (var iteration = 0u; iteration < ITERATIONS && is_sound && any(best > own.tolerances); iteration++) {
        // The steps start at 0, so the first iteration only brings the joints within their limits. A ball's three positions
        // all come from the old ones.
        for (var number = 0u; number < job.item_count; number++) {
            work::store(listed(number).index, work::EARLIER, vec4f(reaching::stepped(listed(number))));
        }
        for (var number = 0u; number < job.item_count; number++) {
            move_to(listed(number), work::load(listed(number).index, work::EARLIER).x);
        }
        placing::place_path(chain.link);
        let error = reaching::error(chain, goal);
        if cost(chain, sizes(error)) < least || all(sizes(error) <= own.tolerances) {
            best = sizes(error);
            least = cost(chain, best);
            for (var number = 0u; number < job.item_count; number++) {
                put_number(row_start + number, work::load(listed(number).index, work::EARLIER).x);
            }
        }
        reaching::find_steps(chain, error);
    }
    put_number(verdict, f32(all(best <= own.tolerances)));
    put_number(verdict + 1u, best.x);
    put_number(verdict + 2u, best.y);
}
