//! `tumble._native`, the private half of the Python package.
//!
//! It takes items by their places in the scene, and values as flat numbers. Names, shapes and all that is public are in
//! `python/tumble`, where `_native.pyi` describes this module.

mod columns;
mod device;
mod error;
mod import;
mod items;
mod keywords;
mod kinematics;
mod outline;
mod pictures;
mod probes;
mod queries;
mod readouts;
mod scene;
mod simulation;
mod snapshot;
mod structure;
mod tables;
mod waiting;
mod writes;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<readouts::Readout>()?;
    module.add_class::<scene::Scene>()?;
    module.add_class::<tables::Shape>()?;
    module.add_class::<simulation::Simulation>()?;
    module.add_class::<snapshot::Snapshot>()?;
    module.add_function(wrap_pyfunction!(device::adapters, module)?)?;
    module.add_function(wrap_pyfunction!(device::software_adapter, module)?)?;
    module.add_function(wrap_pyfunction!(import::load, module)?)?;
    module.add_function(wrap_pyfunction!(keywords::typed_keywords, module)?)?;
    module.add("DeviceError", module.py().get_type::<error::DeviceError>())?;
    module.add("RECORDS", outline::record_fields())?;
    module.add("WRITES", writes::table())?;
    module.add("VERSION", env!("CARGO_PKG_VERSION"))
}
