//! Stepping and readback on the scenes of docs/performance.md.

use criterion::{BatchSize, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use std::sync::LazyLock;
use tumble::{Gpu, Plan, Simulation, catalogue};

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
    let steady: [(_, fn() -> Simulation); 5] = [
        ("stacks 1024", || stacks(1024, Plan::Cpu)),
        ("stacks 1024, GPU plan", || stacks(1024, Plan::Gpu)),
        ("stacks 4096", || stacks(4096, Plan::Cpu)),
        ("pile 36", || warmed(Simulation::new(&GPU, &catalogue::pile(36), 1).unwrap(), 60)),
        ("churn 5000", || warmed(Simulation::new(&GPU, &catalogue::churn(5000), 1).unwrap(), 180)),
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

criterion_group!(benches, steps, readback);
criterion_main!(benches);
