//! The commands of the tutorial for CI, as they are written there.

mod common;

use common::Folder;

fn blocks(language: &str) -> impl Iterator<Item = &'static str> {
    let text = include_str!("../../../docs/tutorials/ci.md");
    text.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language))
}

fn last_height(table: &str) -> f32 {
    table.lines().last().unwrap().split(',').nth(4).unwrap().parse().unwrap()
}

#[test]
fn the_parcel_lands_and_its_time_is_compared() {
    let folder = Folder::with(blocks("toml").next().unwrap());
    let commands = Vec::from_iter(blocks("sh").flat_map(str::lines).filter_map(|line| line.strip_prefix("tumble ")));
    assert_eq!(commands.len(), 5);
    for command in commands {
        if command.contains("--baseline") {
            // A busy machine may well be slower the second time.
            assert!([0, 4].contains(&folder.run(command).code));
        } else {
            folder.output(command);
        }
    }
    assert!((last_height(&String::from_utf8(folder.read("states.csv")).unwrap()) - 0.1).abs() < 1e-3);
}

#[test]
fn the_parcel_lands_with_the_shaders_that_a_gpu_gets() {
    let folder = Folder::with(blocks("toml").next().unwrap());
    let run = "run scene.toml --steps 120 --every 120 --out -";
    let unflattened = folder.run_with(run, &[("TUMBLE_FLATTEN", "0")]);
    assert!((last_height(&unflattened.out) - 0.1).abs() < 1e-3, "{}", unflattened.errors);
    let refused = folder.run_with(run, &[("TUMBLE_FLATTEN", "no")]);
    assert!(refused.code == 1 && refused.errors.contains("TUMBLE_FLATTEN"), "{}", refused.errors);
}
