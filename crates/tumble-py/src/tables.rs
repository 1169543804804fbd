//! The tables of a scene file as Python's dicts and lists. Shapes with large data stay here, under their names.

use crate::error::{Result, invalid};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};
use std::collections::HashMap;
use toml::{Table, Value};
use tumble::internal::library::{self, Library};

#[pyclass(frozen, module = "tumble._native")]
pub struct Shape(tumble::Shape);

/// By the names that tables give under the key `shared`.
pub type Shapes = HashMap<String, Py<Shape>>;

#[pymethods]
impl Shape {
    fn is_height_field(&self) -> bool {
        matches!(self.0, tumble::Shape::HeightField(_))
    }

    /// Its own keys, as the only table of the kind `shape`.
    fn tables(&self, py: Python, planar: bool) -> Result<(Py<PyAny>, Shapes)> {
        to_python(py, library::spell_out(&self.0, planar))
    }
}

fn object(py: Python, value: Value) -> PyResult<Py<PyAny>> {
    match value {
        Value::String(text) => text.into_py_any(py),
        Value::Integer(number) => number.into_py_any(py),
        Value::Float(number) => number.into_py_any(py),
        Value::Boolean(flag) => flag.into_py_any(py),
        Value::Datetime(date) => date.to_string().into_py_any(py),
        Value::Array(list) => {
            list.into_iter().map(|own| object(py, own)).collect::<PyResult<Vec<_>>>()?.into_py_any(py)
        }
        Value::Table(table) => {
            let dict = PyDict::new(py);
            table.into_iter().try_for_each(|(key, own)| dict.set_item(key, object(py, own)?))?;
            dict.into_py_any(py)
        }
    }
}

fn value(object: &Bound<PyAny>) -> PyResult<Value> {
    if let Ok(dict) = object.cast::<PyDict>() {
        return table(dict).map(Value::Table);
    }
    if let Ok(list) = object.cast::<PyList>() {
        return list.iter().map(|own| value(&own)).collect::<PyResult<_>>().map(Value::Array);
    }
    if let Ok(text) = object.cast::<PyString>() {
        return Ok(Value::String(text.to_cow()?.into_owned()));
    }
    if object.is_instance_of::<pyo3::types::PyBool>() {
        return object.extract().map(Value::Boolean);
    }
    let whole = object.is_instance_of::<pyo3::types::PyInt>().then(|| object.extract().ok()).flatten();
    let long = || object.extract::<u64>().map(|long| Value::String(long.to_string()));
    whole.map_or_else(|| long().or_else(|_| object.extract().map(Value::Float)), |whole| Ok(Value::Integer(whole)))
}

pub fn table(dict: &Bound<PyDict>) -> PyResult<Table> {
    dict.iter().map(|(key, own)| Ok((key.extract()?, value(&own)?))).collect()
}

pub fn to_python(py: Python, (text, library): (String, Library)) -> Result<(Py<PyAny>, Shapes)> {
    let tables = py.detach(|| text.parse::<Table>()).map_err(invalid)?;
    let shapes = library.into_iter().map(|(name, shape)| Ok((name, Py::new(py, Shape(shape))?)));
    Ok((object(py, Value::Table(tables))?, shapes.collect::<PyResult<_>>()?))
}

/// Reads and checks them.
pub fn to_scene(tables: &Bound<PyDict>, shapes: Shapes) -> Result<tumble::Scene> {
    let library = Library::from_iter(shapes.into_iter().map(|(name, shape)| (name, shape.get().0.clone())));
    let table = table(tables)?;
    Ok(tables.py().detach(|| library::read(&table, &library))?)
}
