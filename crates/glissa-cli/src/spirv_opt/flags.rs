//! The flags of spirv-opt.

use glissa::{PassError, Recipe};
use glissa_frontend::arguments::Arguments;

use crate::Failure;
use crate::spirv_val::flags as validator;
use crate::tool::{self, Input};

#[derive(Default)]
pub struct Flags {
    pub recipe: Recipe,
    pub input: Input,
    pub output: Option<String>,
    pub id_bound: Option<u32>,
    /// What to print in place of any work.
    pub notice: Option<&'static str>,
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
                ("--target-env", _) => options.validator.environment = tool::environment(&value()?)?,
                ("--max-id-bound", _) => flags.id_bound = Some(validator::count(flag, &value()?)?),
                (_, None) if let Some(relaxation) = validator::relaxation(flag) => options.validator.relax(relaxation),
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
