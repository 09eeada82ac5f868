//! The flags of spirv-opt.

use glissa::{PassError, Recipe, SpirvVersion};
use glissa_frontend::arguments::{Arguments, number};

use crate::Failure;
use crate::tool::{self, Input};

/// Each turns off checks that glissa never makes.
const RELAXATIONS: &str = "\
    before-hlsl-legalization relax-block-layout relax-logical-pointer relax-struct-store scalar-block-layout \
    skip-block-layout uniform-buffer-standard-layout workgroup-scalar-block-layout";

#[derive(Default)]
pub struct Flags {
    pub recipe: Recipe,
    pub input: Input,
    pub output: Option<String>,
    /// Its name, and the last SPIR-V version that it takes.
    pub environment: Option<(String, SpirvVersion)>,
    pub id_bound: Option<u32>,
    /// What to print in place of any work.
    pub notice: Option<&'static str>,
}

fn is_relaxation(flag: &str) -> bool {
    flag.strip_prefix("--").is_some_and(|name| RELAXATIONS.split(' ').any(|listed| listed == name))
}

impl Flags {
    pub fn parse(mut arguments: Arguments) -> Result<Flags, Failure> {
        let mut flags = Flags::default();
        while let Some(word) = arguments.next() {
            let (flag, joined) = tool::split_flag(&word);
            let mut value = || joined.map_or_else(|| arguments.value(flag), |value| Ok(value.into()));
            let options = &mut flags.recipe.options;
            match (flag, joined) {
                _ if tool::is_input(&word) => flags.input.set(&word)?,
                ("-h" | "--help", None) => flags.notice = Some(include_str!("help.txt")),
                ("--version", None) => flags.notice = Some(concat!("glissa-opt ", env!("CARGO_PKG_VERSION"), "\n")),
                ("-o", None) => flags.output = Some(value()?),
                ("--preserve-bindings", None) => options.preserve_bindings = true,
                ("--preserve-interface", None) => options.preserve_interface = true,
                ("--preserve-spec-constants", None) => options.preserve_spec_constants = true,
                ("--skip-validation", None) => options.skip_validation = true,
                ("--set-spec-const-default-value", _) => flags.add_pass(&format!("{flag}={}", value()?))?,
                ("--target-env", _) => {
                    let name = value()?;
                    let version = tool::last_version(&name)?;
                    flags.environment = Some((name, version));
                }
                ("--max-id-bound", _) => {
                    let text = value()?;
                    flags.id_bound =
                        Some(number(&text).ok_or_else(|| format!("`{flag}` needs a number, not `{text}`"))?);
                }
                (_, None) if is_relaxation(flag) => {}
                _ => flags.add_pass(&word)?,
            }
        }
        match flags.recipe.lone_pass() {
            Some(pass) => Err(format!("`{pass}` cannot run alone; `-O` does its work with all the rest").into()),
            None => Ok(flags),
        }
    }

    fn add_pass(&mut self, flag: &str) -> Result<(), Failure> {
        self.recipe.add(flag).map_err(|error| match error {
            PassError::Unknown(_) => tool::unknown_flag(flag, "glissa-opt"),
            _ => error.to_string().into(),
        })
    }
}
