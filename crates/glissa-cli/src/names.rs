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

pub struct Names {
    program: Program,
    pub own: &'static str,
    /// Those of the tool that it stands in for, which builds know it by.
    pub borrowed: &'static [&'static str],
}

pub const NAMES: [Names; 6] = [
    Names { program: Program::Glslang, own: "glissa", borrowed: &["glslang", "glslangValidator"] },
    Names { program: Program::Glslc, own: "glissac", borrowed: &["glslc"] },
    Names { program: Program::SpirvOpt, own: "glissa-opt", borrowed: &["spirv-opt"] },
    Names { program: Program::SpirvVal, own: "glissa-val", borrowed: &["spirv-val"] },
    Names { program: Program::SpirvAs, own: "glissa-as", borrowed: &["spirv-as"] },
    Names { program: Program::SpirvDis, own: "glissa-dis", borrowed: &["spirv-dis"] },
];

impl Names {
    pub fn all(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.own).chain(self.borrowed.iter().copied())
    }
}

impl Program {
    /// Windows does not keep the case of a name.
    pub(crate) fn named(name: &str) -> Option<Program> {
        let names = NAMES.iter().find(|names| names.all().any(|known| known.eq_ignore_ascii_case(name)))?;
        Some(names.program)
    }

    /// The one that the running file is named for. It tells what a symbolic link of another name stands for.
    pub(crate) fn of_executable() -> Option<Program> {
        let path = std::env::current_exe().ok()?.canonicalize().ok()?;
        Program::named(path.file_stem()?.to_str()?)
    }
}
