//! Builds the browser's demo, and serves a folder to this machine alone.

use crate::shell::{cache_dir, cargo, conda_install, run, target_dir};
use anyhow::{Context, Result, ensure};
use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;

const TARGET: &str = "wasm32-unknown-unknown";
pub const BINDGEN_MANIFEST: &str = "xtask/bindgen/Cargo.toml";

/// A `cargo` that has the standard library for the browser: the usual one, or else conda-forge's.
fn cargo_for_web() -> Result<Command> {
    let library = Command::new("rustc").args(["--print", "target-libdir", "--target", TARGET]).output()?.stdout;
    if Path::new(String::from_utf8(library)?.trim()).is_dir() {
        return Ok(cargo());
    }
    let prefix = cache_dir()?.join("wasm");
    if !prefix.join("lib/rustlib").join(TARGET).is_dir() {
        let packages = [concat!("rust>=", env!("CARGO_PKG_RUST_VERSION")), &format!("rust-std-{TARGET}")];
        let is_installed = conda_install("Rust with its WebAssembly target", &prefix, &packages)?;
        ensure!(is_installed, "install Rust's WebAssembly target with `rustup target add {TARGET}`, and try again");
    }
    let mut command = cargo();
    command.env("RUSTC", prefix.join("bin/rustc"));
    // Its own linker is not on the PATH.
    command
        .env("CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER", "cc")
        .env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "cc");
    Ok(command)
}

/// Returns the folder that holds the demo's page.
pub fn build() -> Result<PathBuf> {
    let (built, site) = (target_dir()?.join("wasm"), target_dir()?.join("site"));
    let build = ["build", "--package", "tumble-web", "--profile", "web", "--target", TARGET, "--target-dir"];
    run(cargo_for_web()?
        .args(build)
        .arg(&built)
        .env("CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS", "--deny warnings"))?;
    let module = built.join(TARGET).join("web/tumble_web.wasm");
    run(cargo().args(["run", "--manifest-path", BINDGEN_MANIFEST, "--target-dir"]).args([
        &built.join("bindgen"),
        &module,
        &site,
    ]))?;
    for page in ["index.html", "yard.html"] {
        std::fs::copy(Path::new("examples/web").join(page), site.join(page))?;
    }
    Ok(site)
}

fn answer(mut stream: TcpStream, folder: &Path) -> Result<()> {
    let head = BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let head = Vec::from_iter(head.take(100));
    let path = head.first().and_then(|line| line.split([' ', '?']).nth(1)).context("the request has no path")?;
    let name = if path == "/" { "index.html" } else { path.trim_start_matches('/') };
    // Only what is directly in the folder.
    let file = folder.read_dir()?.flatten().find(|entry| entry.file_name() == name);
    let (status, body) = match file.map(|entry| std::fs::read(entry.path())) {
        Some(Ok(bytes)) => ("200 OK", bytes),
        _ => ("404 Not Found", Vec::new()),
    };
    let kind = match name.rsplit('.').next() {
        Some("js") => "text/javascript",
        Some("wasm") => "application/wasm",
        _ => "text/html",
    };
    write!(stream, "HTTP/1.0 {status}\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n\r\n", body.len())?;
    Ok(stream.write_all(&body)?)
}

/// Serves until the process ends, and returns the address.
pub fn serve(folder: PathBuf) -> Result<String> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let address = format!("http://{}/", listener.local_addr()?);
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            // A browser opens connections that it does not use.
            let folder = folder.clone();
            std::thread::spawn(move || answer(stream, &folder));
        }
    });
    Ok(address)
}

pub fn demo() -> Result<()> {
    let site = build()?;
    println!(
        "Open {} in a browser that has WebGPU. The files are in {}. Ctrl-C stops.",
        serve(site.clone())?,
        site.display()
    );
    loop {
        std::thread::park();
    }
}
