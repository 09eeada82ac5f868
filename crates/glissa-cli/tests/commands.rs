//! `glissac --commands`

mod support;

use std::fs;

use expect_test::expect;
use support::Folder;

const GLISSAC: &str = env!("CARGO_BIN_EXE_glissac");
const SHADER: &str = "#version 450
#include <size.h>
#if N > 2
#include \"large.h\"
#endif
layout(local_size_x = SIZE * N) in;
void main() {}
";
const LINES: &str = "# Two variants\r\nglslc v.comp -DN=1 -o one.spv\r\n\r\nv.comp '-DN=(1 + 2)' -o \"th ree.spv\"";

fn write(folder: &Folder, name: &str, text: &str) {
    fs::write(folder.path().join(name), text).unwrap();
}

fn folder() -> Folder {
    let folder = Folder::new();
    fs::create_dir(folder.path().join("first")).unwrap();
    write(&folder, "v.comp", SHADER);
    write(&folder, "size.h", "#define SIZE 8\n");
    write(&folder, "large.h", "shared int room;\n");
    write(&folder, "list", &format!("\u{feff}{LINES}"));
    folder
}

fn run(folder: &Folder, arguments: &[&str]) -> Vec<u8> {
    let output = folder.command(GLISSAC, arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

#[test]
fn each_line_gives_the_module_of_a_run_of_its_own() {
    let folder = folder();
    run(&folder, &["-g", "--commands", "list", "-I."]);
    for (definition, name) in [("-DN=1", "one.spv"), ("-DN=(1 + 2)", "th ree.spv")] {
        let alone = run(&folder, &["-g", "-I.", "v.comp", definition, "-o", "-"]);
        assert_eq!(fs::read(folder.path().join(name)).unwrap(), alone);
    }
}

#[test]
fn lines_may_end_in_any_of_the_three_ways() {
    let folder = folder();
    write(&folder, "list", "ok.frag -o a.spv\nok.frag -o b.spv\r\nok.frag -o c.spv\rabsent.vert -o d.spv\r");
    folder.check(
        GLISSAC,
        &["--commands=list"],
        expect![[r#"
            status 1, wrote ["a.spv", "b.spv", "c.spv"]
            err: glissac: error: cannot read `absent.vert`: No such file or directory (os error 2)
            err: glissac: error: list:4: this command has failed
        "#]],
    );
}

#[test]
fn a_changed_file_of_limits_makes_its_lines_stale() {
    let folder = folder();
    write(&folder, "list", "v.comp -I. -DN=gl_MaxDrawBuffers -S -o out");
    for (limit, size) in [("MaxDrawBuffers 2", "LocalSize 16 "), ("MaxDrawBuffers 10", "LocalSize 80 ")] {
        write(&folder, "limits", limit);
        run(&folder, &["--commands=list", "--only-stale", "-flimit-file", "limits"]);
        assert!(folder.read("out").contains(size));
    }
}

#[test]
fn messages_keep_the_order_of_the_lines_and_a_failure_stops_no_other() {
    let folder = folder();
    write(&folder, "list", "bad.frag -o a.spv\nok.frag -o b.spv\nv.comp -DN=1 -D__X -o c.spv\nabsent.vert -o d.spv\n");
    write(&folder, "size.h", "#define SIZE 8\n#define A__B\n");
    folder.check(
        GLISSAC,
        &["--commands=list", "-I.", "--diagnostics=short"],
        expect![[r#"
        status 1, wrote ["b.spv", "c.spv"]
        err: bad.frag:2: error: ';' : expected an expression, found `;`
        err: glissac: error: list:1: this command has failed
        err: ./size.h:2: warning: 'A__B' : macro names with two underscores in a row are reserved
        err: glissac: note: list:3: the warnings above are for this command
        err: glissac: error: cannot read `absent.vert`: No such file or directory (os error 2)
        err: glissac: error: list:4: this command has failed
    "#]],
    );
}

#[test]
fn only_what_is_stale_runs_again() {
    let folder = folder();
    let time = |name| fs::metadata(folder.path().join(name)).ok().map(|file| file.modified().unwrap());
    let reruns = |flags: &[&str], change: &dyn Fn()| {
        let names = ["one.spv", "th ree.spv"];
        let before = names.map(time);
        std::thread::sleep(std::time::Duration::from_millis(20));
        change();
        run(&folder, &[&["--commands", "list", "--only-stale", "-Ifirst", "-I."], flags].concat());
        [0, 1].map(|index| time(names[index]) != before[index])
    };
    assert_eq!(reruns(&[], &|| {}), [true, true]);
    assert_eq!(reruns(&[], &|| {}), [false, false]);
    assert_eq!(reruns(&[], &|| write(&folder, "large.h", "shared int hall;\n")), [false, true]);
    assert_eq!(reruns(&[], &|| fs::remove_file(folder.path().join("one.spv")).unwrap()), [true, false]);
    assert_eq!(reruns(&[], &|| write(&folder, "list", &LINES.replace("N=1", "N=2"))), [true, false]);
    assert_eq!(reruns(&[], &|| write(&folder, "first/size.h", "#define SIZE 4\n")), [true, true]);
    assert_eq!(reruns(&["-g"], &|| {}), [true, true]);
    assert_eq!(reruns(&["-g"], &|| write(&folder, "list.stamps", "[damaged")), [true, true]);
}

#[test]
fn one_dependency_file_has_the_rules_of_lines_that_did_not_run_too() {
    let folder = folder();
    for _ in 0..2 {
        run(&folder, &["--commands", "list", "--only-stale", "-I.", "-MD", "-MF", "all.d"]);
        expect![[r#"
            one.spv: ./size.h v.comp list
            th\ ree.spv: ./size.h large.h v.comp list
        "#]]
        .assert_eq(&folder.read("all.d"));
        fs::remove_file(folder.path().join("all.d")).unwrap();
    }
    run(&folder, &["--commands", "list", "-I.", "-MD"]);
    assert_eq!(folder.read("one.spv.d"), "one.spv: v.comp ./size.h\n");
}

#[test]
fn a_wrong_file_runs_nothing() {
    let folder = folder();
    let lists = [
        "ok.frag -o a.spv\nok.frag --fast",
        "ok.frag -o 'a.spv",
        "ok.frag -o a.spv\nv.comp -o ./a.spv",
        "ok.frag -E -o made.frag\nmade.frag -o b.spv",
        "ok.frag -o list",
        "- -o a.spv",
        "--commands list",
    ];
    let complaint =
        |arguments: &[&str]| String::from_utf8(folder.command(GLISSAC, arguments).output().unwrap().stderr).unwrap();
    let mut text = String::new();
    for list in lists {
        write(&folder, "list", list);
        text += &complaint(&["--commands", "list"]);
    }
    text += &complaint(&["--commands", "list", "ok.frag"]);
    text += &complaint(&["--only-stale", "ok.frag"]);
    expect![[r#"
        glissac: error: list:2: there is no option `--fast`; `--help` lists them
        glissac: error: list:1: a quotation has no end, or the line ends in a backslash
        glissac: error: list: the module of `ok.frag` on line 1 and the module of `v.comp` on line 2 would both be written to `./a.spv`
        glissac: error: list: `made.frag` cannot be an input, as it is to hold the text on line 1
        glissac: error: list: the output `list` would replace the input `list`
        glissac: error: list:1: `--commands` compiles files, so it cannot go with `-`, `--watch` or a flag that only prints
        glissac: error: list:1: a line cannot have `--commands` or `--only-stale`
        glissac: error: with `--commands`, inputs, `-o` and `-MT` belong on the lines of the file
        glissac: error: `--only-stale` needs `--commands`
    "#]].assert_eq(&text);
    assert!(!folder.path().join("a.spv").exists());
}
