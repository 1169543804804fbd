//! Runs the command in a folder of its own.

use std::process::Command;

pub struct Outcome {
    pub code: i32,
    pub out: String,
    pub errors: String,
}

/// A folder that holds `scene.toml`.
pub struct Folder(pub tempfile::TempDir);

impl Folder {
    pub fn with(scene: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("scene.toml"), scene).unwrap();
        Self(folder)
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tumble"));
        command.current_dir(&self.0).args(arguments.split(' '));
        command
    }

    pub fn run_with(&self, arguments: &str, variables: &[(&str, &str)]) -> Outcome {
        let output = self.command(arguments).envs(variables.iter().copied()).output().unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { code: output.status.code().unwrap(), out, errors }
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        self.run_with(arguments, &[])
    }

    pub fn output(&self, arguments: &str) -> String {
        let Outcome { code, out, errors } = self.run(arguments);
        assert_eq!(code, 0, "{errors}");
        out
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }
}
