//! Runs a command line in a folder of its own.

use std::path::Path;
use std::process::Command;

use expect_test::Expect;

const FILES: [(&str, &str); 7] = [
    ("ok.frag", "#version 450\nvoid main() {}\n"),
    ("bad.frag", "#version 450\nvoid main() { int x = ; }\n"),
    ("sky.rmiss", "#version 460\n#extension GL_EXT_ray_tracing : require\nvoid main() {}\n"),
    ("empty.vert", "#version 450\n"),
    ("staged.glsl", "#version 450\n#pragma shader_stage(compute)\nvoid main() {}\n"),
    (
        "my shaders/lit.vert",
        "#version 450\n#extension GL_GOOGLE_include_directive : require\n#include \"$cöst.h\"\nvoid main() {}\n",
    ),
    ("my shaders/$cöst.h", "layout(set = 1, binding = 2) uniform Cost { vec3 base; mat3 scale[2]; };\n"),
];

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Folder {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("my shaders")).unwrap();
        FILES.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        Folder(folder)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path().join(name)).unwrap()
    }

    pub fn command(&self, program: impl AsRef<Path>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(arguments).current_dir(self.path()).env("GLISSA_SPIRV_OPT", "absent");
        command
    }

    /// Compares the exit status, the files written, and both streams.
    pub fn check(&self, program: impl AsRef<Path>, arguments: &[&str], expected: Expect) {
        let names =
            || std::fs::read_dir(self.path()).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let before: Vec<String> = names().collect();
        let output = self.command(program, arguments).output().unwrap();
        let mut written: Vec<String> = names().filter(|name| !before.contains(name)).collect();
        written.sort();
        let mut text = format!("status {}, wrote {written:?}\n", output.status.code().unwrap());
        for (stream, bytes) in [("out", output.stdout), ("err", output.stderr)] {
            text.extend(
                String::from_utf8_lossy(&bytes)
                    .lines()
                    .map(|line| format!("{stream}: {line}").trim_end().to_owned() + "\n"),
            );
        }
        expected.assert_eq(&text);
    }
}
