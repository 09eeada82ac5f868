//! A module's words as text for C, in the forms that glslang and glslc write.

use glissa::Module;

/// Numbers with commas. Each line after the first starts with `indent`.
fn numbers(module: &Module, per_line: usize, indent: &str) -> String {
    let line = |words: &[u32]| words.iter().map(|word| format!("{word:#010x}")).collect::<Vec<_>>().join(",");
    module.words().chunks(per_line).map(line).collect::<Vec<_>>().join(&format!(",\n{indent}"))
}

pub fn for_glslc(module: &Module) -> String {
    numbers(module, 4, "")
}

/// The contents of an initializer, or with a name a whole header.
pub fn for_glslang(module: &Module, name: Option<&str>) -> String {
    let heading = concat!("\t// glissa ", env!("CARGO_PKG_VERSION"));
    let numbers = numbers(module, 8, "\t");
    match name {
        Some(name) => format!("{heading}\n\t #pragma once\nconst uint32_t {name}[] = {{\n\t{numbers}\n}};\n"),
        None => format!("{heading}\n\t{numbers}\n"),
    }
}
