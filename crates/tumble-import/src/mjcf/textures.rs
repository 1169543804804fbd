//! Texture assets, from files or built in; and the sky.

use super::item::{Assets, Item};
use super::meshes::asset_name;
use super::tree::Tree;
use crate::looks;
use crate::report::Error;
use glam::DVec3;
use std::cell::OnceCell;
use tumble_scene::{Sky, Texture};

/// Of a built-in pattern.
const LONGEST_SIDE: i64 = 256;
/// A cube's sides in order: the attribute of each one's file, and its letter in a grid.
const SIDES: [(&str, char); 6] =
    [("fileright", 'R'), ("fileleft", 'L'), ("fileup", 'U'), ("filedown", 'D'), ("filefront", 'F'), ("fileback", 'B')];

/// Each is read when a material first asks for it.
pub struct Textures<'a>(Assets<(Item<'a>, OnceCell<Option<Texture>>)>);

impl<'a> Textures<'a> {
    pub fn read(tree: &'a Tree) -> Result<Self, Error> {
        let mut all = Assets::of("texture");
        tree.assets("texture").try_for_each(|item| all.add(item, asset_name(item), (item, OnceCell::new())))?;
        Ok(Self(all))
    }

    /// One that cannot be read draws a warning, since it does not change the physics.
    pub fn get(&self, user: Item, name: &str) -> Option<Texture> {
        let (item, made) = self.0.get(user, name)?;
        made.get_or_init(|| texture(*item).inspect_err(|cause| item.warn(format!("it is not drawn: {cause}"))).ok())
            .clone()
    }
}

fn color(item: Item, name: &str, default: f64) -> Result<DVec3, Error> {
    item.vector(name, DVec3::splat(default))
}

fn bytes(color: DVec3) -> [u8; 3] {
    (color * 255.0).round().to_array().map(|part| part as u8)
}

fn load(item: Item, attribute: &str) -> Result<Option<Texture>, Error> {
    let read = |written| Texture::load(asset_name(item).unwrap_or_default(), item.locate_texture(written));
    item.text(attribute).map(read).transpose().map_err(|cause| item.error(cause))
}

fn texture(item: Item) -> Result<Texture, Error> {
    let is_cube = item.choice("type", &["2d", "cube", "skybox"])? != Some("2d");
    let (size, pixels) = match (item.choice("builtin", &["none", "gradient", "checker", "flat"])?, load(item, "file")?)
    {
        (Some(pattern @ ("gradient" | "checker" | "flat")), _) => built_in(item, pattern, is_cube)?,
        (_, Some(whole)) if !is_cube || (whole.size()[0] == whole.size()[1] && !item.has("gridlayout")) => {
            return Ok(whole.cube(is_cube));
        }
        (_, whole) => sides(item, whole)?,
    };
    let made = Texture::from_pixels(asset_name(item).unwrap_or_default(), size, &pixels);
    made.map(|own| own.cube(is_cube)).map_err(|cause| item.error(cause))
}

type Pixels = ([u32; 2], Vec<[u8; 3]>);

/// A cube's six sides, from the cells of one image or from a file each. One that is not given has the first colour.
fn sides(item: Item, whole: Option<Texture>) -> Result<Pixels, Error> {
    let [rows, columns] = item.up_to("gridsize", [1.0; 2])?.map(|count| count.clamp(1.0, 12.0) as usize);
    let cell = |(attribute, letter)| match &whole {
        Some(whole) => Ok(item
            .text("gridlayout")
            .and_then(|layout| layout.find(letter))
            .map(|at| (whole.clone(), at, [columns, rows]))),
        None => Ok::<_, Error>(load(item, attribute)?.map(|own| (own, 0, [1, 1]))),
    };
    let cells = SIDES.into_iter().map(cell).collect::<Result<Vec<_>, _>>()?;
    let side = cells.iter().flatten().map(|(own, _, [columns, _])| own.size()[0] as usize / columns).max();
    let side = side
        .filter(|&side| side > 0)
        .ok_or_else(|| item.error("it needs a square file, a grid or a pattern"))?
        .min(1024);
    let (blank, mut pixels) = (bytes(color(item, "rgb1", 0.8)?), Vec::new());
    for own in &cells {
        pixels.extend((0..side * side).map(|place| {
            let Some((image, at, [columns, rows])) = own else { return blank };
            let [width, height] = image.size().map(|length| length as usize);
            let x = (at % columns * side + place % side) * width / (columns * side);
            let y = (at / columns * side + place / side) * height / (rows * side);
            image.pixels().get(y * width + x).map_or(blank, |&[red, green, blue, _]| [red, green, blue])
        }));
    }
    Ok(([side as u32, 6 * side as u32], pixels))
}

fn built_in(item: Item, pattern: &str, is_cube: bool) -> Result<Pixels, Error> {
    let (first, second, marking) = (color(item, "rgb1", 0.8)?, color(item, "rgb2", 0.5)?, color(item, "markrgb", 0.0)?);
    let (side, mark) = (item.integer("width", 0)?.clamp(2, LONGEST_SIDE), item.text("mark").map(str::trim));
    let pixel = |place: i64| {
        let (x, y, face) = (place % side, place / side % side, place / (side * side));
        let from_middle = (2.0 * glam::dvec2(x as f64, y as f64) + 1.0) / side as f64 - 1.0;
        let share = match pattern {
            "checker" => f64::from(u8::from((2 * x < side) != (2 * y < side))),
            "flat" => f64::from(u8::from(face == 3)),
            _ if is_cube => [0.5 + 0.5 * from_middle.y, 0.0, 1.0][usize::from(face == 2) + 2 * usize::from(face == 3)],
            _ => from_middle.length().min(1.0),
        };
        let is_marked = match mark {
            Some("edge") => [x, y].iter().any(|&along| along == 0 || along == side - 1),
            Some("cross") => x == side / 2 || y == side / 2,
            _ => false,
        };
        bytes(if is_marked { marking } else { first.lerp(second, share) })
    };
    let faces = if is_cube { 6 } else { 1 };
    Ok(([side as u32, (faces * side) as u32], (0..faces * side * side).map(pixel).collect()))
}

/// A skybox is a gradient, from its first colour to its second or between the means of its top and its bottom.
pub fn sky(tree: &Tree) -> Result<Sky, Error> {
    let Some(item) = tree.assets("texture").find(|item| item.text("type") == Some("skybox")) else {
        return Ok(Sky::default());
    };
    let mut ends = [color(item, "rgb1", 0.8)?, color(item, "rgb2", 0.5)?];
    if let Some(own) = item.text("builtin").is_none_or(|kind| kind == "none").then(|| texture(item).ok()).flatten() {
        let faces = Vec::from_iter(own.pixels().chunks(own.size()[0].pow(2) as usize));
        let mean = |face: &[[u8; 4]]| {
            face.iter().map(|own| DVec3::from_slice(&own.map(f64::from))).sum::<DVec3>() / (255.0 * face.len() as f64)
        };
        ends = [2, 3].map(|face| mean(faces[face % faces.len()]));
    }
    let [zenith, nadir] = ends.map(|own| looks::color(own.extend(1.0).to_array()));
    Ok(Sky::default().zenith(zenith).nadir(nadir))
}
