//! A Python wheel with the files of a release archive. `wheel pack` lists their hashes and zips them.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::{DOCUMENTS, run, write};
use crate::Result;

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The oldest release of glibc that Rust's standard library runs on: 2.17.
const OLDEST_GLIBC: u32 = 17;

/// Writes the wheel beside the archive.
pub fn wheel(archive: &Path) -> Result<()> {
    let file = archive.file_name().unwrap_or_default().to_string_lossy();
    let name = file.strip_suffix(".tar.gz").unwrap_or_default();
    let target = name.strip_prefix(&format!("glissa-{VERSION}-"));
    let target = target.ok_or_else(|| format!("{file} is not an archive of `cargo xtask dist` for {VERSION}"))?;

    let scratch = tempfile::tempdir()?;
    run(Command::new("tar").args(["-xzf", "-"]).stdin(fs::File::open(archive)?).current_dir(&scratch))?;
    let prefix = scratch.path().join(name);
    let tag = platform_tag(target, &prefix)?;
    let root = scratch.path().join("wheel");
    describe(&root.join(format!("glissa-{VERSION}.dist-info")), &prefix, &tag)?;
    arrange(&root.join(format!("glissa-{VERSION}.data")), &prefix)?;
    let folder = std::path::absolute(archive)?.with_file_name("");
    run(Command::new("wheel").arg("pack").arg(root).arg("--dest-dir").arg(folder))
}

/// The systems that pip may install it on.
fn platform_tag(target: &str, prefix: &Path) -> Result<String> {
    Ok(match target.split('-').collect::<Vec<_>>()[..] {
        [processor, _, "linux", "gnu"] => format!("manylinux_2_{}_{processor}", glibc_needed(&prefix.join("lib"))?),
        ["x86_64", _, "windows", _] => "win_amd64".into(),
        ["aarch64", _, "windows", _] => "win_arm64".into(),
        ["x86_64", "apple", "darwin"] => "macosx_10_12_x86_64".into(),
        ["aarch64", "apple", "darwin"] => "macosx_11_0_arm64".into(),
        _ => return Err(format!("the name that wheels have for {target} is not known").into()),
    })
}

/// The minor number of the latest glibc that a shared library asks for. The programs are static.
fn glibc_needed(lib: &Path) -> Result<u32> {
    let mut latest = OLDEST_GLIBC;
    for entry in lib.read_dir()? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "so") {
            latest = glibc_versions(&fs::read(path)?).fold(latest, u32::max);
        }
    }
    Ok(latest)
}

/// A library names the versions of its symbols in strings such as `GLIBC_2.34` and `GLIBC_2.2.5`.
fn glibc_versions(library: &[u8]) -> impl Iterator<Item = u32> {
    let rests = library.split(|&byte| byte == 0).filter_map(|string| string.strip_prefix(b"GLIBC_2."));
    rests.filter_map(|rest| str::from_utf8(rest).ok()?.split('.').next()?.parse().ok())
}

/// Writes the wheel's own files, and moves the documents among them.
fn describe(info: &Path, prefix: &Path, tag: &str) -> Result<()> {
    let [readme, licenses @ ..] = DOCUMENTS;
    let mut metadata = format!(
        "Metadata-Version: 2.4\nName: glissa\nVersion: {VERSION}\n\
         Summary: A GLSL to SPIR-V compiler, with the command lines and libraries of glslang, shaderc and SPIRV-Tools\n\
         Keywords: glsl,spirv,shader,vulkan,glslang\nLicense-Expression: {}\nDescription-Content-Type: text/markdown\n",
        env!("CARGO_PKG_LICENSE")
    );
    fs::create_dir_all(info.join("licenses"))?;
    for license in licenses {
        metadata += &format!("License-File: {license}\n");
        fs::rename(prefix.join(license), info.join("licenses").join(license))?;
    }
    write(&info.join("METADATA"), format!("{metadata}\n{}", fs::read_to_string(prefix.join(readme))?))?;
    fs::remove_file(prefix.join(readme))?;
    write(
        &info.join("WHEEL"),
        format!("Wheel-Version: 1.0\nGenerator: xtask\nRoot-Is-Purelib: false\nTag: py3-none-{tag}\n"),
    )
}

/// pip puts `scripts` on the `PATH`, and `data` into the root of the environment. A wheel has no links, only copies.
fn arrange(data: &Path, prefix: &Path) -> Result<()> {
    fs::create_dir_all(data.join("scripts"))?;
    for entry in prefix.join("bin").read_dir()? {
        let entry = entry?;
        // The CMake packages look for the DLLs in `bin`, and on Windows the scripts go elsewhere.
        if entry.path().extension().is_none_or(|extension| extension != "dll") {
            fs::rename(entry.path(), data.join("scripts").join(entry.file_name()))?;
        }
    }
    Ok(fs::rename(prefix, data.join("data"))?)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_versions_of_glibc_are_found_among_other_strings() {
        let library = b"\x7fELF\0GLIBC_2.2.5\0GCC_3.0\0GLIBC_2.34\0GLIBC_PRIVATE\0";
        assert_eq!(super::glibc_versions(library).collect::<Vec<_>>(), [2, 34]);
    }
}
