//! A SPIR-V optimiser: words in, words out. It knows nothing of GLSL.
//!
//! ```text
//! edits ─ read ─ calls (inlining) ─ passes (rebuild, sweep) ─ write
//! ```

mod builder;
mod calls;
mod edits;
mod error;
mod ir;
mod passes;
mod read;
mod rebuild;
mod rules;
mod sweep;
mod verify;
mod write;

use std::borrow::Cow;

pub use error::Error;
use error::Stop;

/// What the optimiser aims for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Speed,
    Size,
}

/// What to do to a module. By default, nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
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
    /// Leaves out the checks of dominance and of types. Those of the module's form always run.
    pub skip_validation: bool,
}

pub struct Outcome {
    pub words: Vec<u32>,
    /// Why the module was not optimised, if it was to be. The other options have still been applied.
    pub hindrance: Option<String>,
}

pub fn optimize(input: &[u32], options: &Options) -> Result<Outcome, Error> {
    let mut words = Cow::Borrowed(input);
    let mut result = read::check_framing(input).map(|()| None);
    if result.is_ok() {
        if options.strip_nonsemantic {
            words = edits::strip_nonsemantic(&words).into();
        }
        if options.freeze_spec_constants || !options.default_values.is_empty() {
            words = edits::specialize(&words, options)?.into();
        }
        result = transform(&words, options);
    }
    // The place of the damage is to be one in the input.
    if let (Err(Stop::Damaged(..)), Cow::Owned(_)) = (&result, &words) {
        result = transform(input, options).and(result);
    }
    let hindrance = match result {
        Ok(Some(optimized)) if options.goal == Some(Goal::Size) => {
            // Inlining and phis can cost more than they save.
            let plain = if options.strip_debug { edits::strip_debug(&words).into() } else { words };
            return Ok(Outcome {
                words: if optimized.len() <= plain.len() { optimized } else { plain.into() },
                hindrance: None,
            });
        }
        Ok(Some(words)) => return Ok(Outcome { words, hindrance: None }),
        Ok(None) => None,
        Err(Stop::Beyond(reason)) => options.goal.map(|_| format!("the module {reason}")),
        Err(Stop::Inconsistent(offset, problem)) => return Err(Error::Inconsistent { offset, problem }),
        Err(Stop::Damaged(offset, problem)) => return Err(Error::Damaged { offset, problem }),
    };
    Ok(Outcome { words: if options.strip_debug { edits::strip_debug(&words) } else { words.into() }, hindrance })
}

fn transform(words: &[u32], options: &Options) -> error::Result<Option<Vec<u32>>> {
    if options.goal.is_none() && options.skip_validation {
        return Ok(None);
    }
    let (mut module, mut functions) = read::read(words, options.strip_debug)?;
    let mut is_sound = cfg!(debug_assertions) || !options.skip_validation;
    for function in functions.iter().filter(|function| function.is_defined).take_while(move |_| is_sound) {
        match verify::verify(&module, &function.body, verify::Stage::Read) {
            Err(problem) if !options.skip_validation => return Err(Stop::Damaged(function.offset, problem)),
            verdict => is_sound &= verdict.is_ok(),
        }
    }
    let Some(goal) = options.goal else { return Ok(None) };
    let instructions = functions.iter().map(|function| function.body.len()).sum();
    let roots = calls::optimize(&mut module, &mut functions, &mut passes::Passes::new(goal, instructions, is_sound))?;
    write::write(&mut module, &functions, roots, options).map(Some)
}
