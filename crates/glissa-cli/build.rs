//! Spares the programs the dynamic loader and relocation on GNU/Linux, since starting is most of a shader's time.

use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

const STATIC_LIBRARIES: [&str; 4] = ["libc.a", "libm.a", "libgcc_eh.a", "libgcc.a"];
/// What Rust's standard library asks the linker for.
const SHARED_LIBRARIES: [&str; 7] = ["c", "m", "gcc_s", "util", "rt", "pthread", "dl"];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=GLISSA_LINK_DYNAMICALLY");
    let variable = |key: &str| env::var(key).unwrap_or_default();
    if variable("CARGO_CFG_TARGET_OS") != "linux" || variable("CARGO_CFG_TARGET_ENV") != "gnu" {
        return Ok(());
    }
    println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
    let is_wanted = variable("PROFILE") == "release"
        && variable("HOST") == variable("TARGET")
        && variable("GLISSA_LINK_DYNAMICALLY").is_empty()
        && !variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if is_wanted && STATIC_LIBRARIES.into_iter().chain(["crtbeginT.o"]).all(is_installed) {
        link_statically(Path::new(&variable("OUT_DIR")))?;
    }
    Ok(())
}

/// Some distributions keep the static C library in a package of its own.
fn is_installed(file: &str) -> bool {
    let linker = env::var_os("RUSTC_LINKER").unwrap_or("cc".into());
    let answer = Command::new(linker).arg(format!("-print-file-name={file}")).output();
    answer.is_ok_and(|answer| answer.stdout.starts_with(b"/"))
}

/// Cargo cannot give `crt-static` to one package, and the macro and the C libraries must not have it. So the linker
/// finds, under the name of each shared library, a script that leads to the static ones.
fn link_statically(folder: &Path) -> io::Result<()> {
    let script = format!("GROUP(-l:{})\n", STATIC_LIBRARIES.join(" -l:"));
    for name in SHARED_LIBRARIES {
        fs::write(folder.join(format!("lib{name}.so")), &script)?;
    }
    println!("cargo::rustc-link-arg-bins=-L{}", folder.display());
    println!("cargo::rustc-link-arg-bins=-static");
    println!("cargo::rustc-link-arg-bins=-no-pie");
    Ok(())
}
