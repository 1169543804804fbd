//! Height field assets: from the element itself, a PNG image or MuJoCo's binary format.

use super::item::{Assets, Item};
use super::meshes::asset_name;
use super::tree::Tree;
use crate::report::Error;
use glam::DVec2;
use tumble_scene::HeightField;

const MOST_HEIGHTS: usize = 4_100_000;

/// The count of columns, and the rows from +Y to -Y, as in a picture.
type Grid = (usize, Vec<f32>);

pub struct HeightFields(Assets<HeightField>);

impl HeightFields {
    pub fn read(tree: &Tree) -> Result<Self, Error> {
        let (mut fields, mut total) = (Assets::of("height field"), 0);
        for item in tree.assets("hfield") {
            let field = height_field(item)?;
            total += field.heights().len();
            if total > 16 * MOST_HEIGHTS {
                return Err(item.error(format!("a model may have at most {} heights", 16 * MOST_HEIGHTS)));
            }
            fields.add(item, asset_name(item), field)?;
        }
        Ok(Self(fields))
    }

    /// It rises along Y.
    pub fn of(&self, geom: Item) -> Result<HeightField, Error> {
        self.0.find(geom, "hfield").cloned()
    }
}

fn height_field(item: Item) -> Result<HeightField, Error> {
    item.required("size")?;
    let [x, y, top, _] = item.exactly("size")?.unwrap_or_default();
    let (columns, mut heights) = match item.text("file") {
        Some(file) => {
            let path = item.locate_asset(file);
            let bytes = tumble_scene::internal::read_file(&path).map_err(|cause| cause.to_string());
            let grid =
                bytes.and_then(|bytes| if bytes.starts_with(b"\x89PNG") { image(&bytes) } else { binary(&bytes) });
            grid.map_err(|cause| item.error(format!("{}: {cause}", path.display())))?
        }
        None => inline(item)?,
    };
    let lowest = heights.iter().copied().fold(f32::INFINITY, f32::min);
    let span = heights.iter().map(|height| height - lowest).fold(f32::MIN_POSITIVE, f32::max);
    heights.iter_mut().for_each(|height| *height = (*height - lowest) / span * top as f32);
    HeightField::new(columns, &heights, 2.0 * DVec2::new(x, y).as_vec2()).map_err(|cause| item.error(cause))
}

fn count(rows: i64, columns: i64) -> Result<usize, String> {
    let count = rows.checked_mul(columns).filter(|&count| rows.min(columns) >= 2 && count <= MOST_HEIGHTS as i64);
    let wrong = || format!("it has {rows} x {columns} heights; it must have from 2 x 2 to {MOST_HEIGHTS}");
    count.map(|count| count as usize).ok_or_else(wrong)
}

fn inline(item: Item) -> Result<Grid, Error> {
    let (columns, given) = (item.integer("ncol", 0)?, item.list("elevation")?);
    let count = count(item.integer("nrow", 0)?, columns).map_err(|cause| item.error(cause))?;
    match given.len() {
        0 => Ok((columns as usize, vec![0.0; count])),
        found if found == count => Ok((columns as usize, given.iter().map(|&height| height as f32).collect())),
        found => Err(item.error(format!("elevation has {found} numbers; it must have nrow x ncol, which is {count}"))),
    }
}

/// The counts of rows and columns, and then the rows from -Y to +Y.
fn binary(bytes: &[u8]) -> Result<Grid, String> {
    let (counts, words) = bytes.as_chunks::<4>().0.split_first_chunk::<2>().ok_or("it is too short")?;
    let [rows, columns] = counts.map(|word| i32::from_le_bytes(word).into());
    if count(rows, columns)? != words.len() {
        return Err(format!("it has {} heights, and not {rows} x {columns}", words.len()));
    }
    Ok((columns as usize, words.rchunks(columns as usize).flatten().map(|&word| f32::from_le_bytes(word)).collect()))
}

/// The first channel counts.
fn image(bytes: &[u8]) -> Result<Grid, String> {
    let mut decoder = png::Decoder::new(std::io::Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().map_err(|cause| cause.to_string())?;
    let ((columns, rows), channels) = (reader.info().size(), reader.output_color_type().0.samples());
    let mut pixels = vec![0; channels * count(rows.into(), columns.into())?];
    reader.next_frame(&mut pixels).map_err(|cause| cause.to_string())?;
    Ok((columns as usize, pixels.iter().step_by(channels).map(|&level| level.into()).collect()))
}
