//! How every command loads its file.

use std::path::Path;
use tumble_import::{Imported, Importer};

#[derive(clap::Args)]
#[command(next_help_heading = "Reading the file")]
pub struct ImportOptions {
    /// Refuse a file that draws a warning (a Tumble scene is always read this way)
    #[arg(long)]
    strict: bool,
}

impl ImportOptions {
    /// Prints the warnings.
    pub fn load(&self, path: &Path) -> anyhow::Result<Imported> {
        let imported = Importer::new().strict(self.strict).load(path)?;
        imported.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        Ok(imported)
    }
}
