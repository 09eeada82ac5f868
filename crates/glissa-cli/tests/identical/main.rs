//! Each shader of this folder compiles to the bytes that glslang 16.6.0 gave, whose hashes are in `hashes.tsv`.

#[path = "../../../../xtask/src/cases.rs"]
mod cases;

use std::collections::BTreeMap;
use std::path::Path;

#[test]
fn modules_are_those_of_glslang() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/identical");
    let table = std::fs::read_to_string(folder.join(cases::HASHES)).unwrap();
    let expected: BTreeMap<&str, &str> = table.lines().filter_map(|line| line.split_once('\t')).collect();
    let cases = cases::read(&folder).unwrap();
    assert_eq!(cases.len(), expected.len(), "the cases have changed: run `cargo xtask hashes`");

    let failure = |case: &cases::Case| match case.hash(Path::new(env!("CARGO_BIN_EXE_glissa"))) {
        Ok(hash) if expected.get(case.title.as_str()) == Some(&hash.as_str()) => None,
        Ok(_) => Some(format!("{} differs", case.title)),
        Err(error) => Some(error.to_string()),
    };
    let share = cases.len().div_ceil(std::thread::available_parallelism().map_or(1, usize::from));
    let failures: Vec<String> = std::thread::scope(|scope| {
        let run = |part: &[cases::Case]| part.iter().filter_map(failure).collect::<Vec<_>>();
        let threads: Vec<_> = cases.chunks(share).map(|part| scope.spawn(move || run(part))).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
