//! Builds a C++ program against the headers and the shared library, and runs it.

#![cfg(unix)]

use std::path::Path;
use std::process::Command;

#[test]
fn a_cpp_program_assembles_validates_and_optimises() {
    let libraries = std::env::current_exe().unwrap().with_file_name("");
    let client = Path::new(env!("CARGO_TARGET_TMPDIR")).join("spirv-tools-client");
    let mut compiler = Command::new("c++");
    compiler.args(["-std=c++11", "-Wall", "-Wextra", "-Wshadow", "-Werror", "-Iinclude", "tests/client.cpp"]);
    compiler.arg("-L").arg(&libraries).arg("-lglissa_spirv_tools").arg("-o").arg(&client);
    assert!(compiler.arg(format!("-Wl,-rpath,{}", libraries.display())).status().unwrap().success());
    assert!(Command::new(client).status().unwrap().success());
}
