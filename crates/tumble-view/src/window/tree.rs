//! The list of a scene's assemblies, parts, geometries and joints, and of the open models' nodes.

use super::models::Opened;
use super::selection::Selection;
use eframe::egui::{ScrollArea, Sense, Ui, collapsing_header, vec2};
use std::collections::{BTreeMap, HashSet};
use tumble::Scene;

const INDENT: f32 = 14.0;

#[derive(Default)]
struct Folder {
    folders: BTreeMap<String, Folder>,
    items: Vec<Selection>,
}

pub struct Row {
    pub item: Selection,
    pub label: String,
    pub depth: usize,
    has_children: bool,
}

/// Only the rows that are in sight are laid out, so a scene may have any number.
#[derive(Default)]
pub struct Tree {
    /// Every row, depth first.
    pub rows: Vec<Row>,
    /// Those that are not as they start. A part starts shut, and all else open.
    toggled: HashSet<Selection>,
}

impl Row {
    fn new(item: Selection, scene: &Scene, depth: usize, has_children: bool) -> Self {
        Self { label: item.label(scene).rsplit('/').next().unwrap_or_default().into(), item, depth, has_children }
    }
}

impl Folder {
    fn list(self, scene: &Scene, path: Option<&str>, depth: usize, rows: &mut Vec<Row>) {
        for (name, folder) in self.folders {
            let path = path.map_or(name.clone(), |path| format!("{path}/{name}"));
            // A USD path starts with a slash, before which there is no assembly.
            rows.extend((!path.is_empty()).then(|| Row::new(Selection::Assembly(path.clone()), scene, depth, true)));
            folder.list(scene, Some(&path), depth + usize::from(!path.is_empty()), rows);
        }
        for item in self.items {
            let colliders = if matches!(item, Selection::Body(_)) { item.colliders(scene) } else { Vec::new() };
            rows.push(Row::new(item, scene, depth, !colliders.is_empty()));
            rows.extend(colliders.into_iter().map(|own| Row::new(Selection::Collider(own), scene, depth + 1, false)));
        }
    }
}

impl Tree {
    pub fn renew(&mut self, scene: &Scene, models: &[Opened]) {
        const DEEPEST: usize = 32;
        let loose = scene.colliders().filter(|(_, body, _)| body.is_none());
        let loose = loose.map(|(handle, _, own)| (&own.name, Selection::Collider(handle)));
        let (mut root, mut rows) = (Folder::default(), Vec::new());
        for (place, model) in models.iter().enumerate() {
            rows.push(Row {
                item: Selection::Model(place),
                label: format!("Model: {}", model.name),
                depth: 0,
                has_children: true,
            });
            for (node, (name, _)) in model.nodes.iter().enumerate() {
                rows.push(Row {
                    item: Selection::Node(place, node),
                    label: name.clone(),
                    depth: 1,
                    has_children: false,
                });
            }
        }
        rows.push(Row::new(Selection::Scene, scene, 0, true));
        let bodies = scene.bodies().map(|(handle, own)| (&own.name, Selection::Body(handle)));
        let joints = scene.joints().map(|(handle, own)| (&own.name, Selection::Joint(handle)));
        for (name, item) in loose.chain(bodies).chain(joints) {
            let path = name
                .as_deref()
                .and_then(|name| name.rsplit_once('/'))
                .into_iter()
                .flat_map(|(path, _)| path.split('/'));
            path.take(DEEPEST)
                .fold(&mut root, |folder, step| folder.folders.entry(step.into()).or_default())
                .items
                .push(item);
        }
        root.list(scene, None, 1, &mut rows);
        self.rows = rows;
    }

    /// Opens the part of a geometry.
    pub fn reveal(&mut self, scene: &Scene, item: &Selection) {
        if let Selection::Collider(geometry) = *item {
            self.toggled.extend(scene.parent(geometry).ok().flatten().map(Selection::Body));
        }
    }

    pub fn show(&mut self, ui: &mut Ui, selection: &mut Option<Selection>) {
        let is_open =
            |toggled: &HashSet<_>, item: &Selection| toggled.contains(item) == matches!(item, Selection::Body(_));
        let mut shut_at = usize::MAX;
        let shown = Vec::from_iter(self.rows.iter().filter(|row| {
            let is_shown = row.depth <= shut_at;
            if is_shown {
                shut_at = if row.has_children && !is_open(&self.toggled, &row.item) { row.depth } else { usize::MAX };
            }
            is_shown
        }));
        let height = ui.spacing().interact_size.y;
        ScrollArea::both().auto_shrink(false).show_rows(ui, height, shown.len(), |ui, range| {
            for row in &shown[range] {
                ui.horizontal(|ui| {
                    ui.add_space(INDENT * row.depth as f32);
                    let (_, arrow) = ui.allocate_exact_size(vec2(INDENT, INDENT), Sense::click());
                    if row.has_children {
                        if arrow.clicked() && !self.toggled.remove(&row.item) {
                            self.toggled.insert(row.item.clone());
                        }
                        collapsing_header::paint_default_icon(ui, is_open(&self.toggled, &row.item).into(), &arrow);
                    }
                    if ui.selectable_label(selection.as_ref() == Some(&row.item), &row.label).clicked() {
                        *selection = Some(row.item.clone());
                    }
                });
            }
        });
    }
}
