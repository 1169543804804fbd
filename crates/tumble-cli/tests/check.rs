//! `tumble check`. `cargo xtask validate` runs all its parts, and `cargo xtask kernels` sees it fail.

#[expect(dead_code)]
mod common;

use common::Folder;
use serde_json::Value;

#[test]
fn the_table_names_the_adapter_and_gives_a_verdict() {
    let table = Folder::with("").output("check planar stacks");
    let starts = [
        "Tumble ",
        "",
        "",
        "part ",
        "planar     fused      1 of 1",
        "planar     wide",
        "",
        "benchmark",
        "stacks",
        "",
        "All is right",
    ];
    assert_eq!(table.lines().count(), starts.len(), "{table}");
    assert!(table.lines().zip(starts).all(|(line, start)| line.starts_with(start)), "{table}");
}

#[test]
fn json_has_each_figure_beside_the_right_one() {
    let report: Value = serde_json::from_str(&Folder::with("").output("check --quick --json planar")).unwrap();
    assert!(report["correct"] == true && report["benchmarks"] == Value::Array(Vec::new()), "{report}");
    let figure = &report["parts"][1]["figures"][0];
    // A disc has half the inertia of a hoop, so it keeps two thirds of its 3 m/s.
    assert!(figure["expected"] == 2.0 && (figure["value"].as_f64().unwrap() - 2.0).abs() < 0.02, "{figure}");
}

#[test]
fn an_unknown_name_is_bad_usage() {
    for line in ["check plannar", "check --quick stacks"] {
        let outcome = Folder::with("").run(line);
        assert!(outcome.code == 2 && outcome.errors.contains("is not one of bodies, repeats"), "{}", outcome.errors);
    }
}

#[test]
fn shaders_that_were_kept_on_disk_give_the_same_figures() {
    let folder = Folder::with("");
    let figures = [(); 2].map(|()| {
        let outcome = folder.run_with("check --json planar", &[("TUMBLE_CACHE_DIR", "kept/shaders")]);
        serde_json::from_str::<Value>(&outcome.out).unwrap()["parts"][0]["figures"].take()
    });
    assert!(figures[0].is_array() && figures[0] == figures[1]);
    assert!(folder.0.path().join("kept/shaders").read_dir().unwrap().count() > 5);
    let refused = folder.run_with("check planar", &[("TUMBLE_CACHE_DIR", "scene.toml")]);
    assert!(refused.code == 1 && refused.errors.contains("TUMBLE_CACHE_DIR"), "{}", refused.errors);
}
