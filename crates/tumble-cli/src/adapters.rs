//! `tumble adapters`

use serde_json::json;
use std::io::Write;
use std::process::ExitCode;
use tumble::Gpu;
use tumble::wgpu::{AdapterInfo, DeviceType};

#[derive(clap::Args)]
pub struct Arguments {
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

fn kind(info: &AdapterInfo) -> &'static str {
    match info.device_type {
        DeviceType::DiscreteGpu => "discrete",
        DeviceType::IntegratedGpu => "integrated",
        DeviceType::VirtualGpu => "virtual",
        DeviceType::Cpu => "software",
        DeviceType::Other => "other",
    }
}

fn driver(info: &AdapterInfo) -> String {
    if info.driver_info.is_empty() { info.driver.clone() } else { info.driver_info.clone() }
}

pub fn describe(info: &AdapterInfo) -> String {
    format!("{} ({}, {}, {})", info.name, kind(info), info.backend, driver(info))
}

pub fn run(arguments: Arguments, out: &mut impl Write) -> anyhow::Result<ExitCode> {
    let adapters: Vec<AdapterInfo> = Gpu::adapters()?.iter().map(|adapter| adapter.get_info()).collect();
    if arguments.json {
        let entry = |info: &AdapterInfo| json!({"name": info.name, "kind": kind(info), "backend": info.backend.to_str(), "driver": driver(info)});
        writeln!(out, "{}", json!({"adapters": Vec::from_iter(adapters.iter().map(entry))}))?;
    } else {
        for (index, info) in adapters.iter().enumerate() {
            writeln!(out, "{} {}", if index == 0 { '*' } else { ' ' }, describe(info))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
