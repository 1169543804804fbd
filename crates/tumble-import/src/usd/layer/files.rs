//! Finds layers on disk and in packages, and stacks them with their sublayers. Each is read once.

use super::{MOST_NESTING, Spec, Value, binary, text};
use crate::report::{Error, Place, Report};
use crate::source::{Source, resolve};
use crate::usd::warnings::Warnings;
use std::collections::{HashMap, HashSet};
use std::io::{Cursor, Read};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use tumble_scene::internal::{note_inputs, read_file};

/// A layer and all its sublayers, the strongest first.
pub struct Stack {
    pub layers: Vec<Rc<Spec>>,
}

#[derive(Default)]
pub struct Files {
    pub warnings: Warnings,
    /// For the warnings about the text of layers.
    pub report: Report,
    layers: HashMap<PathBuf, Rc<Spec>>,
    stacks: HashMap<*const Spec, Rc<Stack>>,
    /// The layers in the packages so far, as if each package were a folder.
    packaged: HashMap<PathBuf, Vec<u8>>,
}

/// Without `.` and `..`, as USD resolves them.
fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            _ => tidy.push(component),
        }
    }
    tidy
}

fn is_layer(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    ["usd", "usda", "usdc"].iter().any(|known| extension == *known)
}

impl Files {
    pub fn open(&mut self, path: &Path, text: Option<&str>) -> Result<Rc<Stack>, Error> {
        self.packaged.extend(text.map(|text| (tidy(path), text.into())));
        let layer = self.layer(path, |cause| Place::file(path.into()).error(cause))?;
        self.stack(layer)
    }

    /// Opens an asset that the file at `place` names. One that is not there draws a warning.
    pub fn follow(&mut self, asset: &str, place: &Place) -> Result<Option<Rc<Stack>>, Error> {
        self.named_layer(asset, place)?.map(|layer| self.stack(layer)).transpose()
    }

    /// Every layer so far, in the order of their paths.
    pub fn layers(&self) -> Vec<Rc<Spec>> {
        let mut layers = Vec::from_iter(self.layers.values().cloned());
        layers.sort_by(|a, b| a.file.cmp(&b.file));
        layers.dedup_by(|a, b| Rc::ptr_eq(a, b));
        layers
    }

    fn named_layer(&mut self, asset: &str, place: &Place) -> Result<Option<Rc<Spec>>, Error> {
        // `a.usdz[b.usd]` is a layer in a package.
        let (outer, inner) = asset.strip_suffix(']').and_then(|rest| rest.split_once('[')).unwrap_or((asset, ""));
        let mut path = tidy(&resolve(place.path.parent().unwrap_or(Path::new("")), outer));
        let unreadable =
            |path: &Path, cause| place.error(format!("@{asset}@ cannot be read: {}: {cause}", path.display()));
        if !inner.is_empty() && !asset.contains("://") && path.is_file() {
            self.layer(&path, |cause| unreadable(&path, cause))?;
            path = tidy(&resolve(&path, inner));
        }
        let is_package = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("usdz"));
        let reason = if asset.contains("://") {
            "it is not a local file; save a copy, and name that".into()
        } else if !(self.packaged.contains_key(&path) || self.layers.contains_key(&path) || path.exists()) {
            format!("there is no file {}", path.display())
        } else if !is_layer(&path) && !is_package {
            "only USD files can be composed".into()
        } else {
            return self.layer(&path, |cause| unreadable(&path, cause)).map(Some);
        };
        self.warnings.warn(place.clone(), format!("@{asset}@ is left out: {reason}"));
        Ok(None)
    }

    fn layer(&mut self, path: &Path, unreadable: impl Fn(String) -> Error) -> Result<Rc<Spec>, Error> {
        let identity = path.canonicalize().unwrap_or_else(|_| tidy(path));
        if let Some(layer) = self.layers.get(&identity) {
            return Ok(layer.clone());
        }
        let bytes = self.packaged.remove(&tidy(path)).map_or_else(|| read_file(path), Ok);
        let bytes = bytes.map_err(|cause| unreadable(cause.to_string()))?;
        let layer = if bytes.starts_with(b"PK") && !is_layer(path) {
            let first = self.unpack(path, &bytes).map_err(|cause| Place::file(path.into()).error(cause))?;
            return self.layer(&first, unreadable).inspect(|layer| drop(self.layers.insert(identity, layer.clone())));
        } else if bytes.starts_with(binary::MAGIC) {
            binary::read(path, &bytes)?
        } else {
            text::read(&Source::decode(path, &bytes, &self.report))?
        };
        note_inputs(|| {
            let mut assets = HashSet::new();
            layer.assets(&mut assets);
            assets.into_iter().map(|asset| tidy(&resolve(path.parent().unwrap_or(Path::new("")), asset)))
        });
        Ok(self.layers.entry(identity).or_insert(Rc::new(layer)).clone())
    }

    /// Returns the path of the package's root layer.
    fn unpack(&mut self, path: &Path, bytes: &[u8]) -> Result<PathBuf, String> {
        let damaged = |cause: &dyn std::fmt::Display| format!("it is not a zip archive without compression: {cause}");
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|cause| damaged(&cause))?;
        let (mut first, mut total) = (None, 0);
        for index in 0..archive.len() {
            let mut entry = archive.by_index(index).map_err(|cause| damaged(&cause))?;
            let inner = tidy(&resolve(path, entry.name()));
            if is_layer(&inner) {
                let mut contents = Vec::new();
                total += entry.read_to_end(&mut contents).map_err(|cause| damaged(&cause))?;
                if total > bytes.len() {
                    return Err(damaged(&"its files overlap"));
                }
                first.get_or_insert(inner.clone());
                self.packaged.insert(inner, contents);
            }
        }
        first.ok_or("the package has no USD layer".into())
    }

    fn stack(&mut self, layer: Rc<Spec>) -> Result<Rc<Stack>, Error> {
        let key = Rc::as_ptr(&layer);
        if let Some(stack) = self.stacks.get(&key) {
            return Ok(stack.clone());
        }
        let mut layers = Vec::new();
        self.gather(layer, &mut Vec::new(), &mut HashSet::new(), &mut layers)?;
        Ok(self.stacks.entry(key).or_insert(Rc::new(Stack { layers })).clone())
    }

    fn gather(
        &mut self,
        layer: Rc<Spec>,
        above: &mut Vec<*const Spec>,
        seen: &mut HashSet<*const Spec>,
        layers: &mut Vec<Rc<Spec>>,
    ) -> Result<(), Error> {
        if !seen.insert(Rc::as_ptr(&layer)) {
            return Ok(());
        }
        layers.push(layer.clone());
        let Some(Value::Words(assets)) = layer.metadata.get("subLayers") else { return Ok(()) };
        let place = layer.place("");
        above.push(Rc::as_ptr(&layer));
        if above.len() > MOST_NESTING {
            return Err(place.error(format!("sublayers are nested more than {MOST_NESTING} deep")));
        }
        for asset in assets {
            let Some(sublayer) = self.named_layer(asset, &place)? else { continue };
            if above.contains(&Rc::as_ptr(&sublayer)) {
                return Err(place.error(format!("the sublayer @{asset}@ makes a cycle")));
            }
            self.gather(sublayer, above, seen, layers)?;
        }
        above.pop();
        Ok(())
    }
}
