//! Outputs that would destroy something, what a replaced file keeps, and the encodings of files that are no shaders.

mod support;

use std::fs;

use expect_test::expect;
use support::Folder;

const GLISSA: &str = env!("CARGO_BIN_EXE_glissa");
const GLISSAC: &str = env!("CARGO_BIN_EXE_glissac");
const LIT: &str = "my shaders/lit.vert";
const HEADER: &str = "my shaders/$cöst.h";
const RAY_STAGE: &str = "#version 460\n#extension GL_EXT_ray_tracing : require\nvoid main() {}\n";

fn write(folder: &Folder, name: &str, bytes: impl AsRef<[u8]>) {
    fs::write(folder.path().join(name), bytes).unwrap();
}

/// The name and the bytes of every file in the folder and in the one within it.
fn contents(folder: &Folder) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    let entries = ["", "my shaders"].into_iter().flat_map(|name| fs::read_dir(folder.path().join(name)).unwrap());
    let paths = entries.map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = paths.filter_map(|path| Some((path.clone(), fs::read(path).ok()?))).collect();
    files.sort();
    files
}

/// Checks that each command fails with status 1 and changes nothing. Gives their last messages.
fn refusals(folder: &Folder, commands: &[(&str, &[&str])]) -> String {
    let before = contents(folder);
    let mut messages = String::new();
    for &(program, arguments) in commands {
        let output = folder.command(program, arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{arguments:?}");
        assert!(contents(folder) == before, "{arguments:?}");
        messages += String::from_utf8_lossy(&output.stderr).lines().last().unwrap();
        messages += "\n";
    }
    messages
}

#[test]
fn no_output_replaces_what_was_read() {
    let folder = Folder::new();
    write(&folder, "limits.conf", "MaxDrawBuffers 2");
    write(&folder, "ok.frag.spvasm", "OpCapability Shader");
    let messages = refusals(
        &folder,
        &[
            (GLISSAC, &["-E", LIT, "-o", HEADER]),
            (GLISSAC, &["-M", "ok.frag", LIT, "-o", HEADER]),
            (GLISSAC, &["-M", LIT, "-MF", HEADER]),
            (GLISSAC, &["-flimit-file", "limits.conf", "ok.frag", "-o", "limits.conf"]),
            (GLISSAC, &["-S", "ok.frag", "ok.frag.spvasm"]),
            (GLISSA, &["-V", "limits.conf", "ok.frag", "-o", "./limits.conf"]),
            (GLISSA, &["-V", "limits.conf", "ok.frag", "--depfile", "limits.conf"]),
        ],
    );
    expect![[r#"
        glissac: error: the output `my shaders/$cöst.h` would replace the input `my shaders/$cöst.h`
        glissac: error: the output `my shaders/$cöst.h` would replace the input `my shaders/$cöst.h`
        glissac: error: the output `my shaders/$cöst.h` would replace the input `my shaders/$cöst.h`
        glissac: error: the output `limits.conf` would replace the input `limits.conf`
        glissac: error: the output `ok.frag.spvasm` would replace the input `ok.frag.spvasm`
        glissa: error: the output `./limits.conf` would replace the input `limits.conf`
        glissa: error: the output `limits.conf` would replace the input `limits.conf`
    "#]]
    .assert_eq(&messages);
}

#[test]
fn no_two_outputs_share_a_file() {
    let folder = Folder::new();
    write(&folder, "sky.rgen", RAY_STAGE);
    write(&folder, "my shaders/ok.frag", "#version 450\nvoid main() {}");
    let messages = refusals(
        &folder,
        &[
            (GLISSAC, &["-c", "--target-env=vulkan1.2", "sky.rgen", "sky.rmiss"]),
            (GLISSAC, &["-S", "my shaders/ok.frag", "ok.frag"]),
            (GLISSAC, &["-MD", "-MF", "./both", "-o", "both", "ok.frag"]),
            (GLISSAC, &["-E", "-MD", "-MF", "both", "-o", "both", "ok.frag"]),
            (GLISSA, &["-V", LIT, "ok.frag", "-o", "both"]),
            (GLISSA, &["-V", "ok.frag", "-o", "both", "--depfile", "my shaders/../both"]),
        ],
    );
    expect![[r#"
        glissac: error: the module of `sky.rgen` and the module of `sky.rmiss` would both be written to `sky.spv`; compile each in a command of its own, with `-o`
        glissac: error: the module of `my shaders/ok.frag` and the module of `ok.frag` would both be written to `ok.frag.spvasm`; compile each in a command of its own, with `-o`
        glissac: error: the output and the dependencies would both be written to `./both`
        glissac: error: the output and the dependencies would both be written to `both`
        glissa: error: the vertex module and the fragment module would both be written to `both`
        glissa: error: the fragment module and the dependencies would both be written to `my shaders/../both`
    "#]].assert_eq(&messages);
    folder.check(
        GLISSAC,
        &["-c", "ok.frag", "ok.frag"],
        expect![[r#"
        status 0, wrote ["ok.frag.spv"]
    "#]],
    );
}

#[test]
fn settings_and_assembly_are_read_as_shaders_are() {
    let folder = Folder::new();
    let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    write(&folder, "wide.conf", wide("\u{feff}MaxDrawBuffers 2"));
    write(&folder, "wide.spvasm", wide("OpCapability Shader"));
    let messages = refusals(
        &folder,
        &[
            (GLISSA, &["-V", "wide.conf", "ok.frag"]),
            (GLISSAC, &["-flimit-file", "wide.conf", "ok.frag"]),
            (GLISSAC, &["--diagnostics=short", "wide.spvasm"]),
        ],
    );
    expect![[r#"
        glissa: error: wide.conf: this file is encoded as UTF-16; save it as UTF-8
        glissac: error: wide.conf: this file is encoded as UTF-16; save it as UTF-8
        wide.spvasm:1: error: '' : this file is encoded as UTF-16
    "#]]
    .assert_eq(&messages);

    let assemble = |line_end: &str| {
        write(&folder, "a.spvasm", ["; SPIR-V", "; Version: 1.3", "OpCapability Shader ; last", ""].join(line_end));
        assert!(folder.command(GLISSAC, &["-mfmt=num", "a.spvasm"]).status().unwrap().success());
        folder.read("a.spv")
    };
    expect![[r#"
        0x07230203,0x00010300,0x00000000,0x00000001,
        0x00000000,0x00020011,0x00000001
    "#]]
    .assert_eq(&assemble("\r"));
    assert_eq!(assemble("\r"), assemble("\n"));
    assert_eq!(assemble("\r"), assemble("\r\n"));
}

#[test]
fn a_text_that_would_be_huge_is_refused_before_any_file_is_written() {
    let folder = Folder::new();
    let levels: String = (1..=18).map(|level| format!("struct S{level} {{ S{} a, b; }};", level - 1)).collect();
    let block = "layout(binding = 0) buffer B { S18 s; };";
    write(&folder, "wide.comp", format!("#version 450\nstruct S0 {{ int x; }}; {levels} {block} void main() {{}}"));
    let ladder = "if (i == 1) i++; else ".repeat(10_000);
    write(&folder, "deep.comp", format!("#version 450\nvoid main() {{ int i; {ladder}; }}"));
    let messages =
        refusals(&folder, &[(GLISSA, &["-V", "--reflect=json", "wide.comp"]), (GLISSA, &["-H", "deep.comp"])]);
    expect![[r#"
        glissa: error: the reflection would take more than 64 MiB, since each use of a structure lists all its members
        glissa: error: the module's text passes the limit of 256 MiB at word 175455
    "#]]
    .assert_eq(&messages);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
    use std::os::unix::process::ExitStatusExt;
    use std::process::Stdio;

    use nix::sys::signal::{Signal, kill};
    use nix::unistd::Pid;

    use super::*;

    fn compile_to(folder: &Folder, name: &str) {
        assert!(folder.command(GLISSAC, &["ok.frag", "-o", name]).status().unwrap().success());
    }

    #[test]
    fn a_replaced_file_keeps_its_mode_and_its_links() {
        let folder = Folder::new();
        let path = |name: &str| folder.path().join(name);
        compile_to(&folder, "fresh.spv");
        let module = fs::read(path("fresh.spv")).unwrap();

        write(&folder, "private.spv", "old");
        fs::set_permissions(path("private.spv"), fs::Permissions::from_mode(0o640)).unwrap();
        compile_to(&folder, "private.spv");
        assert_eq!(fs::metadata(path("private.spv")).unwrap().mode() & 0o777, 0o640);
        assert_eq!(fs::read(path("private.spv")).unwrap(), module);

        write(&folder, "first.spv", "");
        fs::hard_link(path("first.spv"), path("second.spv")).unwrap();
        for old_length in [1, 10_000] {
            write(&folder, "first.spv", "x".repeat(old_length));
            compile_to(&folder, "first.spv");
            assert_eq!(fs::read(path("second.spv")).unwrap(), module);
        }

        symlink("absent.spv", path("dangling.spv")).unwrap();
        compile_to(&folder, "dangling.spv");
        assert!(path("dangling.spv").is_symlink());
        assert_eq!(fs::read(path("absent.spv")).unwrap(), module);
    }

    #[test]
    fn a_link_to_an_input_is_that_input() {
        let folder = Folder::new();
        fs::hard_link(folder.path().join("ok.frag"), folder.path().join("hard.spv")).unwrap();
        expect![[r#"
            glissac: error: the output `hard.spv` would replace the input `ok.frag`
        "#]]
        .assert_eq(&refusals(&folder, &[(GLISSAC, &["ok.frag", "-o", "hard.spv"])]));
    }

    #[test]
    fn a_write_that_runs_out_of_space_leaves_the_old_file() {
        let folder = Folder::new();
        write(&folder, "long.frag", format!("#version 450\nvoid main() {{ float x; {} }}", "x++;".repeat(500)));
        write(&folder, "alone.spv", "old");
        for (name, old_length) in [("short.spv", 3), ("long.spv", 100_000)] {
            write(&folder, name, "x".repeat(old_length));
            fs::hard_link(folder.path().join(name), folder.path().join(format!("link to {name}"))).unwrap();
        }
        let limited = |name| ["-c", "ulimit -f 1; exec \"$0\" long.frag -o \"$1\"", GLISSAC, name];
        let commands = ["new.spv", "alone.spv", "short.spv", "long.spv"].map(limited);
        expect![[r#"
            glissac: error: cannot write `new.spv`: File too large (os error 27)
            glissac: error: cannot write `alone.spv`: File too large (os error 27)
            glissac: error: cannot write `short.spv`: File too large (os error 27)
            glissac: error: cannot write `long.spv`: File too large (os error 27)
        "#]]
        .assert_eq(&refusals(&folder, &commands.each_ref().map(|arguments| ("sh", &arguments[..]))));
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_limit_on_memory_allows_deep_nesting_and_ends_in_a_message() {
        let folder = Folder::new();
        let nested = format!("{}1{}", "(".repeat(200), ")".repeat(200));
        write(&folder, "deep.comp", format!("#version 450\nvoid main() {{ int i = {nested}; }}"));
        write(&folder, "long.comp", format!("#version 450\nvoid main() {{ int i; {} }}", "i = i + i;".repeat(500_000)));
        let limited = |name| ["-c", "ulimit -v 131072; exec \"$0\" \"$1\"", GLISSAC, name];
        assert!(folder.command("sh", &limited("deep.comp")).status().unwrap().success());
        expect![[r#"
            glissa: error: out of memory; the input needs more than this process is allowed
        "#]]
        .assert_eq(&refusals(&folder, &[("sh", &limited("long.comp"))]));
    }

    #[test]
    fn a_signal_ends_a_batch_and_leaves_no_temporary_file() {
        for signal in [Signal::SIGINT, Signal::SIGTERM] {
            let folder = Folder::new();
            let mut names: Vec<String> = (0..100).map(|number| format!("{number}.frag")).collect();
            names.iter().for_each(|name| write(&folder, name, "#version 450\nvoid main() {}"));
            // Standard input stays open, so the batch cannot end by itself.
            names.extend(["-fshader-stage=frag".into(), "-".into()]);
            let mut command = folder.command(GLISSAC, &["-c", "-MD"]);
            let mut child = command.args(&names).stdin(Stdio::piped()).spawn().unwrap();
            let input = child.stdin.take();
            while !folder.path().join("5.frag.spv").exists() {
                assert_eq!(child.try_wait().unwrap(), None);
                std::thread::yield_now();
            }
            let pid = Pid::from_raw(child.id() as i32);
            kill(pid, signal).unwrap();
            // A shell starts its background jobs with SIGINT ignored, and then so it must stay.
            kill(pid, Signal::SIGTERM).unwrap();
            assert!(child.wait().unwrap().signal().is_some());
            drop(input);
            assert!(contents(&folder).iter().all(|(path, _)| path.extension().is_none_or(|it| it != "tmp")));
        }
    }
}

#[test]
#[cfg(unix)]
fn an_output_that_has_not_changed_only_gets_a_new_time() {
    use std::os::unix::fs::MetadataExt;
    let folder = Folder::new();
    let path = folder.path().join("a.spv");
    let compile = |flag| {
        assert!(folder.command(GLISSAC, &["ok.frag", flag]).status().unwrap().success());
        std::fs::metadata(&path).unwrap()
    };
    let first = compile("--generator=1");
    std::fs::File::open(&path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    let same = compile("--generator=1");
    assert!(same.ino() == first.ino() && same.mtime() >= first.mtime());
    assert_ne!(compile("--generator=2").ino(), first.ino());
}
