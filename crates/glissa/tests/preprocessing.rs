//! Includes, preambles and predefined macros, as a user of the API meets them.

use std::fs;
use std::path::{Path, PathBuf};

use glissa::{Compiler, Included, Source, Stage};

const SQUARE: &str = "#pragma once\nfloat square(float x) { return x * x; }\n";

fn shader(text: &str) -> Source {
    Source::new("test.comp", Stage::Compute, text)
}

fn fresh_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(folder.join("inner")).unwrap();
    folder
}

/// The text of a shader that includes these names, with single spaces.
fn included_text(compiler: &Compiler, names: &[&str]) -> String {
    let includes: String = names.iter().map(|name| format!("#include \"{name}\"\n")).collect();
    let output = compiler.preprocess(&shader(&format!("#version 450\n{includes}"))).unwrap();
    assert!(output.warnings().is_empty() && !output.text().contains("#pragma"));
    let lines: Vec<&str> = output.text().lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    lines.join(" ")
}

#[test]
fn pragma_once_knows_a_file_by_any_of_its_paths() {
    let folder = fresh_folder("once");
    fs::write(folder.join("a.glsl"), "#pragma once\n#include \"a.glsl\"\nfirst\n").unwrap();
    fs::write(folder.join("inner/b.glsl"), "#include \"../a.glsl\"\nsecond\n").unwrap();
    let mut names = vec!["a.glsl", "./a.glsl", "inner/b.glsl", "inner/b.glsl"];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("a.glsl", folder.join("link.glsl")).unwrap();
        names.push("link.glsl");
    }
    assert_eq!(included_text(&Compiler::shaderc().include_files([folder]), &names), "first second second");
}

#[test]
#[cfg(unix)]
fn a_link_to_a_file_that_is_read_once_is_a_dependency() {
    let folder = fresh_folder("once-dependencies");
    fs::write(folder.join("square.glsl"), SQUARE).unwrap();
    std::os::unix::fs::symlink("square.glsl", folder.join("link.glsl")).unwrap();
    let source = shader("#version 450\n#include \"square.glsl\"\n#include \"link.glsl\"\n");
    let output = Compiler::shaderc().include_files([folder]).preprocess(&source).unwrap();
    let names: Vec<_> = output.files().map(|file| Path::new(file).file_name().unwrap()).collect();
    assert_eq!(names, ["test.comp", "square.glsl", "link.glsl"]);
}

#[test]
fn pragma_once_tells_apart_two_files_with_one_text() {
    let folder = fresh_folder("twins");
    for (place, word) in [("", "outer"), ("inner", "inner")] {
        fs::write(folder.join(place).join("all.glsl"), "#pragma once\n#include \"part.glsl\"\n").unwrap();
        fs::write(folder.join(place).join("part.glsl"), word).unwrap();
    }
    let compiler = Compiler::shaderc().include_files([folder]);
    assert_eq!(included_text(&compiler, &["all.glsl", "inner/all.glsl"]), "outer inner");
}

#[test]
fn pragma_once_works_with_an_includer() {
    let compiler =
        Compiler::shaderc().includer(|it| Ok(Included { name: it.name.into(), text: SQUARE.as_bytes().into() }));
    let text = "#version 450\n#include \"a.h\"\n#include \"./b/../a.h\"\nvoid main() { square(2.0); }";
    assert!(compiler.compile(&shader(text)).unwrap().warnings().is_empty());
}

#[test]
fn a_huge_include_is_refused_without_being_read() {
    let folder = fresh_folder("huge");
    fs::File::create(folder.join("huge.glsl")).unwrap().set_len(600 << 20).unwrap();
    let result = Compiler::shaderc().include_files([&folder]).compile(&shader("#version 450\n#include <huge.glsl>"));
    fs::remove_dir_all(folder).unwrap();
    assert!(result.unwrap_err().messages()[0].text().ends_with("at most 256 MiB in all"));
}

#[test]
fn text_with_a_preamble_compiles_and_keeps_its_lines() {
    for start in ["#version 310 es\n\n", "// A title.\n#version 450\n"] {
        let compiler = Compiler::new().preamble("#extension GL_EXT_control_flow_attributes : require");
        let output = compiler.preprocess(&shader(&format!("{start}void main() {{ [[unroll]] for (;;) absent; }}")));
        let error = Compiler::new().compile(&shader(output.unwrap().text())).unwrap_err();
        assert_eq!(error.messages().len(), 1, "{error}");
        assert!(error.to_string().starts_with("ERROR: test.comp:3: 'absent'"), "{error}");
    }
}

#[test]
fn the_file_macro_is_a_number() {
    let text =
        "#version 450\nfloat a[__FILE__ == 0 ? 1 : -1];\n#line 1 7\nfloat b[__FILE__ == 7 ? 1 : -1];\nvoid main() {}";
    for compiler in [Compiler::new(), Compiler::shaderc()] {
        compiler.compile(&shader(text)).unwrap();
    }
}

#[test]
fn a_block_comment_may_hold_a_backslash_in_any_version() {
    let fragment = |text: &str| Compiler::new().compile(&Source::new("test.frag", Stage::Fragment, text));
    assert!(fragment("#version 330\n/*  /\\\n   /__\\\n*/\nvoid main() {}").unwrap().warnings().is_empty());
    // Only a version with continuations ends the comment at the slash.
    fragment("#version 330\n/***\\\n/ still a comment */\nvoid main() {}").unwrap();
    fragment("#version 450\n/***\\\n/ void main() {}").unwrap();
}

#[test]
fn a_definition_for_shaderc_may_be_continued() {
    let output = Compiler::shaderc().define("A", "1 \\\n + 2").preprocess(&shader("#version 450\nA")).unwrap();
    assert_eq!(output.text(), "#version 450\n1 + 2\n");
}

#[test]
fn a_cache_changes_no_result_and_no_call_of_the_includer() {
    let groups = "#if N == 0\n int a;\n #if B\n #else\n #endif\n#elif N == 1\n int b; /*\n#else\n*/\n\
        #elif N == 2\n int c; \\\n\n #if 0\n #else\n #else\n #endif\n#else\n int d = missing;\n#endif\n";
    let header = format!("// {}\n{groups}", "-".repeat(600));
    let calls = std::sync::Arc::new(std::sync::atomic::AtomicUsize::new(0));
    let cache = glissa::Cache::default();
    for round in 0..24 {
        // The last rounds have another text under the same name.
        let text = if round < 16 {
            header.clone()
        } else {
            header.replace("#else\n #else", "#else\n").replace("N == 1", "N != 0")
        };
        let counted = calls.clone();
        let compiler = Compiler::shaderc().define("N", (round % 4).to_string()).includer(move |request| {
            counted.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
            Ok(Included { name: request.name.into(), text: text.as_bytes().into() })
        });
        let version = if round / 4 % 2 == 0 { 450 } else { 330 };
        let source =
            Source::new("a.vert", Stage::Vertex, format!("#version {version}\n#include \"h\"\nvoid main() {{}}"));
        let outcome = |compiler: Compiler| {
            let output = compiler.debug_info(glissa::DebugInfo::Lines).compile(&source);
            output.map(|output| output.words().to_vec()).map_err(|error| error.to_string())
        };
        assert_eq!(outcome(compiler.clone().cache(&cache)), outcome(compiler), "round {round}");
    }
    assert_eq!(calls.load(std::sync::atomic::Ordering::Relaxed), 48);
    assert!(cache.bytes() > header.len());
}

#[test]
fn a_cache_keeps_to_its_capacity() {
    let cache = glissa::Cache::with_capacity(3000);
    for length in 1000..1010 {
        let text = format!("#version 450\n#if 0\n{}\n#endif\nvoid main() {{}}", "x".repeat(length));
        Compiler::new().cache(&cache).compile(&Source::new("a.comp", Stage::Compute, text)).unwrap();
    }
    assert!((2000..=3000).contains(&cache.bytes()));
}
