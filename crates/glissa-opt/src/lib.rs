//! A SPIR-V optimiser: words in, words out. It knows nothing of GLSL.
//!
//! ```text
//! validate ─ edits ─ read ─ calls (inlining) ─ passes (rebuild, sweep) ─ write ─ validate
//! ```
//!
//! This crate is the passes. The form that they work on, with its reader and writer, is [`glissa_ssa`].

mod budget;
mod builder;
mod calls;
mod edits;
mod error;
mod passes;
mod rebuild;
mod rules;
mod sweep;
#[cfg(test)]
mod testing;
mod validity;
mod value_table;

use std::borrow::Cow;

use glissa_spirv::view::{FlawKind, View};
use glissa_ssa::{Keep, ReadOptions};

pub use self::error::Error;
use self::error::Stop;
use self::passes::{Passes, Verification};

/// What the optimiser aims for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Code that runs fast, as with `-O`.
    Speed,
    /// A small module, as with `-Os`. It is never larger than the input.
    Size,
}

/// What to do to a module. By default, nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// With none, the code is left as it is.
    pub goal: Option<Goal>,
    /// Removes names, sources and `OpLine`.
    pub strip_debug: bool,
    /// Removes the `NonSemantic` instructions, and the decorations that are only there for reflection.
    pub strip_nonsemantic: bool,
    /// Keeps the resources that nothing uses.
    pub preserve_bindings: bool,
    /// Keeps all that an entry point lists.
    pub preserve_interface: bool,
    /// Keeps the specialization constants that nothing uses.
    pub preserve_spec_constants: bool,
    /// New default values for specialization constants: each `SpecId`, and a number, `true` or `false`.
    pub default_values: Vec<(u32, String)>,
    /// Makes ordinary constants of the specialization constants.
    pub freeze_spec_constants: bool,
    /// Validates neither the module nor the result. Damage that stops the reading is still an error.
    pub skip_validation: bool,
    /// What both are validated for.
    pub validator: glissa_val::Options,
}

/// What [`optimize`] gives.
pub struct Outcome {
    pub words: Vec<u32>,
    /// Why the module was not optimised, if it was to be. The other options have still been applied.
    pub hindrance: Option<String>,
}

/// Does to a module what the options ask.
pub fn optimize(input: &[u32], options: &Options) -> Result<Outcome, Error> {
    let view = View::new(input)?;
    if let Some(&flaw) = view.flaws().iter().find(|flaw| flaw.kind == FlawKind::BoundOutOfRange) {
        return Err(glissa_spirv::ReadError::from(flaw).into());
    }
    let findings = validity::check_input(input, options)?;
    let edited = edits::apply(input, options)?;
    let Some(goal) = options.goal else {
        return Ok(Outcome { words: stripped(edited, options).into_owned(), hindrance: None });
    };

    // A module that is not valid would fail the verifier through no fault of the passes.
    let verification =
        if findings.is_some() && cfg!(debug_assertions) { Verification::EachStep } else { Verification::Never };
    let run = |view: &View| transform(view, goal, options, verification);
    let result = match &edited {
        Cow::Borrowed(_) => run(&view),
        Cow::Owned(words) => match run(&View::new(words)?) {
            // The message is to give a place in the input, so look for the damage there first.
            damage @ Err(Stop::Failed(Error::Damaged { .. })) => run(&view).and(damage),
            other => other,
        },
    };
    let mut words = match result {
        Ok(words) => words,
        Err(Stop::Failed(error)) => return Err(error),
        Err(Stop::Unsupported(reason)) => {
            let hindrance = Some(format!("the module {reason}"));
            return Ok(Outcome { words: stripped(edited, options).into_owned(), hindrance });
        }
    };
    if let Some(findings) = findings {
        validity::check_result(&words, options, &findings)?;
    }
    // Inlining and phis can cost more words than they save.
    if goal == Goal::Size {
        let plain = stripped(edited, options);
        if plain.len() < words.len() {
            words = plain.into_owned();
        }
    }
    Ok(Outcome { words, hindrance: None })
}

/// The module without its debug information, if the options ask for that. The reader does the same for the passes.
fn stripped<'a>(words: Cow<'a, [u32]>, options: &Options) -> Cow<'a, [u32]> {
    if options.strip_debug { edits::strip_debug(&words).into() } else { words }
}

/// Reads a module, runs the passes on it, and writes it.
fn transform(view: &View, goal: Goal, options: &Options, verification: Verification) -> error::Result<Vec<u32>> {
    let read_options = ReadOptions { strip_debug: options.strip_debug, fold: Some(rules::fold_specialized) };
    let (mut module, mut functions) = glissa_ssa::read(view, read_options)?;
    let instructions = functions.values().map(|function| function.body.len()).sum();
    let roots = calls::optimize(&mut module, &mut functions, &mut Passes::new(goal, instructions, verification))?;
    let keep = Keep {
        bindings: options.preserve_bindings,
        interface: options.preserve_interface,
        spec_constants: options.preserve_spec_constants,
    };
    Ok(glissa_ssa::write(&mut module, &functions, &roots, keep)?)
}
