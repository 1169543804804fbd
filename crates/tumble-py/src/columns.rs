//! Results as named columns of bytes, which NumPy wraps.

use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyTuple};
use tumble::glam::{Mat3, Quat, Vec3};

/// One entry of a column.
pub trait Cell {
    /// NumPy's code for the type of its numbers.
    const TYPE: &str;
    const SHAPE: &[usize];

    fn put(self, bytes: &mut Vec<u8>);
}

macro_rules! cells {
    ($($type:ty: $code:literal, $shape:expr, |$value:ident| $plain:expr;)*) => {$(
        impl Cell for $type {
            const TYPE: &str = $code;
            const SHAPE: &[usize] = &$shape;

            fn put(self, bytes: &mut Vec<u8>) {
                let $value = self;
                bytes.extend_from_slice(bytemuck::bytes_of(&$plain));
            }
        }
    )*};
}

cells! {
    bool: "?", [], |flag| u8::from(flag);
    u8: "u1", [], |number| number;
    i64: "i8", [], |number| number;
    [i64; 2]: "i8", [2], |pair| pair;
    [u64; 2]: "u8", [2], |pair| pair;
    f32: "f4", [], |number| number;
    Vec3: "f4", [3], |vector| vector;
    Quat: "f4", [4], |rotation| rotation;
    Mat3: "f4", [3, 3], |matrix| matrix.transpose();
}

pub struct Column {
    name: &'static str,
    code: &'static str,
    shape: &'static [usize],
    bytes: Vec<u8>,
}

impl Column {
    pub fn new<C: Cell>(name: &'static str, cells: impl Iterator<Item = C>) -> Self {
        let mut bytes = Vec::with_capacity(cells.size_hint().0 * size_of::<C>());
        cells.for_each(|cell| cell.put(&mut bytes));
        Self { name, code: C::TYPE, shape: C::SHAPE, bytes }
    }
}

impl<'py> IntoPyObject<'py> for Column {
    type Target = PyTuple;
    type Output = Bound<'py, PyTuple>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        (self.name, self.code, self.shape.to_vec(), PyByteArray::new(py, &self.bytes)).into_pyobject(py)
    }
}

/// A column for each expression, with an entry for each of the values.
macro_rules! columns {
    ($values:expr, |$value:pat_param| { $($name:ident: $cell:expr),* $(,)? }) => {{
        let values = $values;
        vec![$($crate::columns::Column::new(stringify!($name), values.iter().map(|$value| $cell))),*]
    }};
}

pub(crate) use columns;
