//! The names that the one program answers to.

/// Whose command line is taken.
#[derive(Clone, Copy)]
pub enum Program {
    Glslang,
    Glslc,
    SpirvOpt,
    SpirvVal,
    SpirvAs,
    SpirvDis,
}

/// Each program with its own name, and the names that builds know it by.
pub const NAMES: [(Program, &str, &[&str]); 6] = [
    (Program::Glslang, "glissa", &["glslang", "glslangValidator"]),
    (Program::Glslc, "glissac", &["glslc"]),
    (Program::SpirvOpt, "glissa-opt", &["spirv-opt"]),
    (Program::SpirvVal, "glissa-val", &["spirv-val"]),
    (Program::SpirvAs, "glissa-as", &["spirv-as"]),
    (Program::SpirvDis, "glissa-dis", &["spirv-dis"]),
];

impl Program {
    /// Windows does not keep the case of a name.
    pub(crate) fn named(name: &str) -> Option<Program> {
        let is_it = |known: &&str| known.eq_ignore_ascii_case(name);
        NAMES.iter().find(|(_, own, others)| is_it(own) || others.iter().any(is_it)).map(|row| row.0)
    }

    /// The one that the running file is named for. It tells what a symbolic link of another name stands for.
    pub(crate) fn of_executable() -> Option<Program> {
        let path = std::env::current_exe().ok()?.canonicalize().ok()?;
        Program::named(path.file_stem()?.to_str()?)
    }
}
