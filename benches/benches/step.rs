//! Stepping, readback and the calls between steps, on the scenes of docs/performance.md.

use criterion::{BatchSize, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use std::sync::LazyLock;
use std::time::Instant;
use tumble::glam::Vec3;
use tumble::internal::catalogue;
use tumble::{Body, Collider, Gpu, Observation, Plan, Query, Simulation};

const STEPS: u64 = 20;

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::new().unwrap_or_else(|error| panic!("{error}")));

fn advance(sim: &mut Simulation, steps: u64) {
    sim.step(steps).unwrap();
    assert_eq!(sim.read().unwrap().faults().next(), None);
}

fn warmed(mut sim: Simulation, steps: u64) -> Simulation {
    advance(&mut sim, steps);
    sim
}

fn stacks(envs: usize, plan: Plan) -> Simulation {
    warmed(Simulation::builder(&catalogue::pyramid(5), envs).plan(plan).build(&GPU).unwrap(), 60)
}

fn topple(envs: usize) -> Simulation {
    let scene = catalogue::pyramid(5);
    let builder = Simulation::builder(&scene, envs).starting_state(|env, body, state| {
        (state.linear_velocity, state.angular_velocity) = catalogue::topple_kick(env, body.index());
    });
    warmed(builder.build(&GPU).unwrap(), 1)
}

fn steps(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("steps");
    group.sample_size(10).sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(STEPS));
    let steady: [(_, fn() -> Simulation); 7] = [
        ("stacks 1024", || stacks(1024, Plan::Cpu)),
        ("stacks 1024, GPU plan", || stacks(1024, Plan::Gpu)),
        ("stacks 4096", || stacks(4096, Plan::Cpu)),
        ("pile 36", || warmed(Simulation::new(&GPU, &catalogue::pile(36), 1).unwrap(), 60)),
        ("churn 5000", || warmed(Simulation::new(&GPU, &catalogue::churn(5000), 1).unwrap(), 180)),
        ("joint_grid 100", || warmed(Simulation::new(&GPU, &catalogue::joint_grid(100), 1).unwrap(), 60)),
        ("ant 1024, standing", || warmed(Simulation::new(&GPU, &catalogue::ant_on_ground(), 1024).unwrap(), 100)),
    ];
    for (name, make) in steady {
        // Made on first use, so that a filter skips the warm-up too.
        let mut sim = None;
        group.bench_function(name, |bencher| {
            let sim = sim.get_or_insert_with(make);
            bencher.iter(|| advance(sim, STEPS));
        });
    }
    group.throughput(Throughput::Elements(60)).bench_function("topple 1024", |bencher| {
        bencher.iter_batched_ref(|| topple(1024), |sim| advance(sim, 60), BatchSize::PerIteration);
    });
}

fn readback(criterion: &mut Criterion) {
    let mut sim = stacks(4096, Plan::Cpu);
    let mut group = criterion.benchmark_group("readback of stacks 4096");
    group.bench_function("all", |bencher| bencher.iter(|| sim.read().unwrap()));
    group.bench_function("one", |bencher| bencher.iter(|| sim.read_envs(17).unwrap()));
    group.bench_function("bounds", |bencher| bencher.iter(|| sim.read_bounds(..).unwrap()));
}

/// Each call is timed until the GPU has done it.
fn calls(criterion: &mut Criterion) {
    let mut sim = stacks(4096, Plan::Cpu);
    sim.observe(Observation::Contacts).unwrap();
    advance(&mut sim, 1);
    let (forces, saved) = (vec![Vec3::X; 4096 * 15], sim.snapshot(..).unwrap());
    let done = Vec::from_iter((0..4096).step_by(50));
    type Call<'a> = &'a dyn Fn(&mut Simulation) -> Result<(), tumble::Error>;
    let calls: [(_, Call); 7] = [
        ("contact forces", &|sim| sim.query(.., &Query::contact_forces(..)).map(drop)),
        ("set every force", &|sim| sim.set_force(.., .., &forces)),
        ("set every friction", &|sim| sim.set_friction(.., .., 0.4)),
        ("reset 2%", &|sim| sim.reset(&done)),
        ("copy one to 2%", &|sim| sim.copy_env(1, &done)),
        ("snapshot", &|sim| sim.snapshot(..).map(drop)),
        ("restore", &|sim| sim.restore(&saved)),
    ];
    let mut group = criterion.benchmark_group("calls on stacks 4096");
    for (name, call) in calls {
        group
            .sample_size(10)
            .bench_function(name, |bencher| bencher.iter(|| call(&mut sim).and_then(|()| sim.wait()).unwrap()));
    }
}

/// The two worlds differ twentyfold in size, and the cost should not.
fn adding(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("add and remove a body");
    for side in [11, 36] {
        let mut sim = Simulation::builder(&catalogue::pile(side), 1).spare_slots(64, 64).build(&GPU).unwrap();
        group.sample_size(10).bench_function(format!("pile {side}"), |bencher| {
            bencher.iter_custom(|count| {
                let change = |turn: u64| {
                    // A step frees the slots again, and is not timed.
                    advance(&mut sim, u64::from(turn.is_multiple_of(64)));
                    let started = Instant::now();
                    let body = sim.add_body(.., Body::dynamic().collider(Collider::cuboid(0.5, 0.5, 0.5))).unwrap();
                    sim.remove_body(body).and_then(|()| sim.wait()).map(|()| started.elapsed()).unwrap()
                };
                (0..count).map(change).sum()
            });
        });
    }
}

criterion_group!(benches, steps, readback, calls, adding);
criterion_main!(benches);
