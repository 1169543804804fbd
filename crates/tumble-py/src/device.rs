//! One device for each adapter, so that a process's simulations share their compiled pipelines.

use crate::error::{DeviceError, Result, invalid};
use pyo3::prelude::*;
use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock, PoisonError};
use tumble::{Gpu, wgpu::DeviceType};

static OPEN: Mutex<BTreeMap<usize, Gpu>> = Mutex::new(BTreeMap::new());
static OWNER: OnceLock<u32> = OnceLock::new();

/// A fork leaves the driver's threads behind, and the child would wait for them forever.
pub fn check_process() -> Result<()> {
    let advice = "a device does not survive a fork; start processes with the method \"spawn\"";
    let is_owner = *OWNER.get_or_init(std::process::id) == std::process::id();
    is_owner.then_some(()).ok_or_else(|| DeviceError::new_err(advice).into())
}

pub fn open(adapter: usize) -> Result<Gpu> {
    check_process()?;
    let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(gpu) = open.get(&adapter).filter(|gpu| gpu.check().is_ok()) {
        return Ok(gpu.clone());
    }
    let adapters = Gpu::adapters()?;
    let missing = || invalid(format!("adapter is {adapter}; it must be below {}, their number", adapters.len()));
    let gpu = Gpu::open(adapters.get(adapter).ok_or_else(missing)?)?;
    open.insert(adapter, gpu.clone());
    Ok(gpu)
}

/// The best adapter's name, if it is a software one.
#[pyfunction]
pub fn software_adapter(py: Python) -> Result<Option<String>> {
    let gpu = py.detach(|| open(0))?;
    Ok(Some(gpu.adapter_info()).filter(|info| info.device_type == DeviceType::Cpu).map(|info| info.name.clone()))
}

#[pyfunction]
pub fn adapters(py: Python) -> Result<Vec<BTreeMap<&'static str, String>>> {
    check_process()?;
    let describe = |adapter: tumble::wgpu::Adapter| {
        let info = adapter.get_info();
        let kind = match info.device_type {
            DeviceType::DiscreteGpu => "discrete",
            DeviceType::IntegratedGpu => "integrated",
            DeviceType::VirtualGpu => "virtual",
            DeviceType::Cpu => "software",
            DeviceType::Other => "other",
        };
        let (backend, driver) = (info.backend.to_string(), format!("{} {}", info.driver, info.driver_info));
        let (name, address) = (info.name, info.device_pci_bus_id);
        BTreeMap::from([
            ("name", name),
            ("kind", kind.into()),
            ("backend", backend),
            ("driver", driver),
            ("pci_address", address),
        ])
    };
    Ok(py.detach(Gpu::adapters)?.into_iter().map(describe).collect())
}
