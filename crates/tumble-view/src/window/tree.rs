//! The list of assemblies, bodies and geometries.

use eframe::egui::{ScrollArea, Sense, Ui, collapsing_header, vec2};
use std::collections::{BTreeMap, HashSet};
use tumble::{BodyHandle, ColliderHandle, Scene};

const INDENT: f32 = 14.0;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Selection {
    Assembly(String),
    Body(BodyHandle),
    Collider(ColliderHandle),
}

impl Selection {
    pub fn label(&self, scene: &Scene) -> String {
        match *self {
            Self::Assembly(ref name) => name.clone(),
            Self::Body(body) => {
                let name = scene.body(body).ok().and_then(|own| own.name.clone());
                name.unwrap_or_else(|| format!("body{}", body.index()))
            }
            Self::Collider(collider) => scene.collider(collider).map_or(String::new(), |own| match &own.name {
                Some(name) => format!("{name} ({})", own.shape.name()),
                None => own.shape.name().into(),
            }),
        }
    }

    pub fn colliders(&self, scene: &Scene) -> Vec<ColliderHandle> {
        let of = |body: &BodyHandle| scene.colliders_of(*body).unwrap_or_default().to_vec();
        match self {
            Self::Assembly(name) => {
                let members = scene.assembly(name).unwrap_or_default();
                members.bodies.iter().flat_map(of).chain(members.colliders.clone()).collect()
            }
            Self::Body(body) => of(body),
            Self::Collider(collider) => vec![*collider],
        }
    }
}

#[derive(Default)]
struct Folder {
    folders: BTreeMap<String, Folder>,
    items: Vec<Selection>,
}

pub struct Row {
    pub item: Selection,
    pub depth: usize,
    has_children: bool,
}

/// Only the rows that are in sight are laid out, so a scene may have any number.
pub struct Tree {
    /// Every row, depth first.
    pub rows: Vec<Row>,
    open: HashSet<Selection>,
}

impl Folder {
    fn list(self, scene: &Scene, path: Option<&str>, depth: usize, rows: &mut Vec<Row>) {
        for (name, folder) in self.folders {
            let path = path.map_or(name.clone(), |path| format!("{path}/{name}"));
            // A USD path starts with a slash, before which there is no assembly.
            rows.extend((!path.is_empty()).then(|| Row {
                item: Selection::Assembly(path.clone()),
                depth,
                has_children: true,
            }));
            folder.list(scene, Some(&path), depth + usize::from(!path.is_empty()), rows);
        }
        for item in self.items {
            let colliders = if matches!(item, Selection::Body(_)) { item.colliders(scene) } else { Vec::new() };
            rows.push(Row { item, depth, has_children: !colliders.is_empty() });
            let row = |collider| Row { item: Selection::Collider(collider), depth: depth + 1, has_children: false };
            rows.extend(colliders.into_iter().map(row));
        }
    }
}

impl Tree {
    pub fn of(scene: &Scene) -> Self {
        const DEEPEST: usize = 32;
        let loose = scene.colliders().filter(|(_, body, _)| body.is_none());
        let loose = loose.map(|(handle, _, own)| (&own.name, Selection::Collider(handle)));
        let (mut root, mut rows) = (Folder::default(), Vec::new());
        for (name, item) in loose.chain(scene.bodies().map(|(handle, own)| (&own.name, Selection::Body(handle)))) {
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
        root.list(scene, None, 0, &mut rows);
        let assemblies = rows.iter().map(|row| row.item.clone()).filter(|item| matches!(item, Selection::Assembly(_)));
        Self { open: assemblies.collect(), rows }
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, selection: &mut Option<Selection>) {
        let mut shut_at = usize::MAX;
        let shown = Vec::from_iter(self.rows.iter().filter(|row| {
            let is_shown = row.depth <= shut_at;
            if is_shown {
                shut_at = if row.has_children && !self.open.contains(&row.item) { row.depth } else { usize::MAX };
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
                        if arrow.clicked() && !self.open.remove(&row.item) {
                            self.open.insert(row.item.clone());
                        }
                        collapsing_header::paint_default_icon(ui, self.open.contains(&row.item).into(), &arrow);
                    }
                    let label = row.item.label(scene);
                    let short = label.rsplit('/').next().unwrap_or_default();
                    if ui.selectable_label(selection.as_ref() == Some(&row.item), short).clicked() {
                        *selection = Some(row.item.clone());
                    }
                });
            }
        });
    }
}
