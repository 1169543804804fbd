//! The dialog in which a model's file is chosen.

use eframe::egui::{Context, Id, Key, Modal, ScrollArea, TextEdit};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use tumble::Model;

pub enum Answer {
    Open(PathBuf),
    Cancel,
}

#[derive(Default)]
pub struct Browser {
    /// As typed. The list shows what could complete it.
    path: String,
    /// A folder, and its folders and models. A folder's name ends in a separator.
    listed: Option<(String, Vec<String>)>,
}

fn list(folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let mut names = Vec::from_iter(entries.filter_map(|entry| {
        let (name, path) = (entry.file_name().into_string().ok().filter(|own| !own.starts_with('.'))?, entry.path());
        if path.is_dir() { Some(format!("{name}{MAIN_SEPARATOR}")) } else { Model::can_load(path).then_some(name) }
    }));
    names.sort_by_cached_key(|name| (!name.ends_with(MAIN_SEPARATOR), name.to_lowercase()));
    names.insert(0, format!("..{MAIN_SEPARATOR}"));
    names
}

impl Browser {
    pub fn show(&mut self, context: &Context) -> Option<Answer> {
        let shown = Modal::new(Id::unique("open a model")).show(context, |ui| {
            ui.set_width(480.0);
            ui.heading("Open a glTF, OBJ, STL or COLLADA model");
            let field = TextEdit::singleline(&mut self.path).hint_text("Type a path, or choose");
            ui.add(field.desired_width(f32::INFINITY).return_key(None)).request_focus();
            let (folder, start) = self.path.split_at(self.path.rfind(std::path::is_separator).map_or(0, |at| at + 1));
            let kept = self.listed.take().filter(|(own, _)| own == folder);
            let (_, names) = self.listed.insert(kept.unwrap_or_else(|| (folder.into(), list(folder))));
            let (names, mut chosen) = (Vec::from_iter(names.iter().filter(|own| own.starts_with(start))), None);
            ui.weak(std::path::absolute(Path::new(".").join(folder)).unwrap_or_default().display().to_string());
            let area = ScrollArea::vertical().auto_shrink(false).max_height(260.0).min_scrolled_height(260.0);
            area.show_rows(ui, ui.spacing().interact_size.y, names.len(), |ui, rows| {
                for name in names[rows].iter().filter(|name| ui.selectable_label(false, name.as_str()).clicked()) {
                    chosen = Some(format!("{folder}{name}"));
                }
            });
            let [opens, cancels] = ui.horizontal(|ui| ["Open", "Cancel"].map(|label| ui.button(label).clicked())).inner;
            let is_entered = opens || ui.input(|input| input.key_pressed(Key::Enter));
            let Some(path) = chosen.or(is_entered.then(|| self.path.clone())).filter(|own| !own.is_empty()) else {
                return cancels.then_some(Answer::Cancel);
            };
            if !Path::new(&path).is_dir() {
                return Some(Answer::Open(path.into()));
            }
            self.path = format!("{}{MAIN_SEPARATOR}", path.trim_end_matches(std::path::is_separator));
            None
        });
        shown.should_close().then_some(Answer::Cancel).or(shown.inner)
    }
}
