// How the lanes of one environment share out its work, and pool what they find.
//
// Every lane must reach every call here that pools or syncs. An idle environment's lanes start beyond every list.
import package::variant;
import package::common::team;

const IDLE = 0x40000000u;

var<private> is_idle: bool;
var<workgroup> offers: array<vec4f, variant::TEAMS * variant::LANES>;

// The first item that this lane takes. It goes on in strides of `variant::LANES`.
fn first() -> u32 {
    return select(0u, select(team::lane, IDLE, is_idle), variant::LANES > 1u);
}

// Whether this lane does the work that only one lane of an environment may do.
fn leads() -> bool {
    return first() == 0u;
}

fn sync() {
    @if(lanes) team::sync();
}

// The largest `count` in the workgroup. A loop that pools or syncs runs that often, so all lanes meet its barriers.
fn most(count: u32) -> u32 {
    @if(lanes) return team::largest(select(count, 0u, is_idle));
    @if(!lanes) return count;
}

// The sum over the lanes before `end`, always in the same order.
fn sum_before(value: vec4f, end: u32) -> vec4f {
    var total = select(vec4f(), value, end != 0u);
    @if(lanes) {
        offers[team::lane * variant::TEAMS + team::number] = value;
        workgroupBarrier();
        total = vec4f();
        for (var lane = 0u; lane < end; lane++) {
            total += offers[lane * variant::TEAMS + team::number];
        }
        workgroupBarrier();
    }
    return total;
}

fn sum(value: vec4f) -> vec4f {
    return sum_before(value, variant::LANES);
}

// An exclusive prefix sum, for appending to a list: where this lane's items start, and how many all lanes add.
fn places(count: u32) -> vec2u {
    @if(lanes) return vec2u(u32(sum_before(vec4f(f32(count)), team::lane).x), u32(sum(vec4f(f32(count))).x));
    @if(!lanes) return vec2u(0u, count);
}
