//! One file serves as every program, by the name that it is called by.

#![cfg(unix)]

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

fn help_of(program: impl AsRef<Path>) -> String {
    String::from_utf8(Command::new(program.as_ref()).arg("--help").output().unwrap().stdout).unwrap()
}

#[test]
fn the_name_chooses_the_program() {
    let folder = tempfile::tempdir().unwrap();
    let programs = [
        (env!("CARGO_BIN_EXE_glissa"), ["glissa", "glslangValidator"]),
        (env!("CARGO_BIN_EXE_glissac"), ["glissac", "glslc"]),
        (env!("CARGO_BIN_EXE_glissa-opt"), ["glissa-opt", "spirv-opt"]),
    ];
    for (program, names) in programs {
        for name in names {
            let link = folder.path().join(name);
            symlink(env!("CARGO_BIN_EXE_glissa"), &link).unwrap();
            assert_eq!(help_of(link), help_of(program), "{name}");
        }
    }
}

#[test]
fn a_link_of_another_name_runs_what_it_points_to() {
    // As in the archive, where `glissac` is a hard link to `glissa`.
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let glissac = folder.path().join("glissac");
    std::fs::hard_link(env!("CARGO_BIN_EXE_glissa"), &glissac).unwrap();
    let link = folder.path().join("shader-compiler");
    symlink(glissac, &link).unwrap();
    assert_eq!(help_of(link), help_of(env!("CARGO_BIN_EXE_glissac")));
}
