//! `glissac --emit=wgsl`.

use std::path::Path;
use std::process::{Command, Output};

const SHADER: &str = "#version 450
layout(set = 1, binding = 2) uniform sampler2D image;
layout(location = 0) out vec4 color;
void main() {
    color = texture(image, vec2(0.5));
#ifdef WIDE
    color *= float(double(color.x) * 0.1lf);
#endif
}";

fn glissac(folder: &Path, arguments: &str) -> Output {
    std::fs::write(folder.join("lit.frag"), SHADER).unwrap();
    Command::new(env!("CARGO_BIN_EXE_glissac")).current_dir(folder).args(arguments.split(' ')).output().unwrap()
}

#[test]
fn a_shader_and_its_module_give_the_same_text_and_bindings() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    assert!(glissac(path, "lit.frag").status.success());
    let outputs =
        ["--emit=wgsl --reflect=json -c lit.frag", "--emit=wgsl --reflect=json a.spv"].map(|it| glissac(path, it));
    for output in outputs {
        let reflection: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        let group = &reflection["webgpu"]["groups"][0];
        assert_eq!((&group["group"], &group["entries"][1]["binding"]), (&1.into(), &502.into()));
    }
    let text = std::fs::read_to_string(path.join("lit.frag.wgsl")).unwrap();
    assert!(text.contains("color = textureSample(image, image_sampler, vec2f(0.5));"));
    assert_eq!(std::fs::read_to_string(path.join("a.wgsl")).unwrap(), text);
}

#[test]
fn a_refusal_has_its_line_and_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let output = glissac(folder.path(), "--emit=wgsl -O -DWIDE lit.frag");
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).starts_with("lit.frag:7: error:"));
    assert!(!folder.path().join("a.wgsl").exists());
}
