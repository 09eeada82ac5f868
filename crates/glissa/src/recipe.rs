//! The passes of spirv-opt, by their names, and what stands for each of them here.

use std::fmt;

use glissa_spirv::{Numbering, RenumberError};

use crate::{Module, Optimization, OptimizeError, Optimized, OptimizerOptions};

/// The passes whose work is part of optimising, for either goal.
const INCLUDED_PASSES: &str = "\
    ccp cfg-cleanup combine-access-chains convert-local-access-chains eliminate-dead-branches \
    eliminate-dead-code-aggressive eliminate-dead-const eliminate-dead-functions eliminate-dead-inserts \
    eliminate-dead-variables eliminate-insert-extract eliminate-local-multi-store eliminate-local-single-block \
    eliminate-local-single-store fold-spec-const-op-composite if-conversion local-redundancy-elimination merge-blocks \
    private-to-local redundancy-elimination scalar-replacement simplify-instructions ssa-rewrite unify-const vector-dce";
/// Those that are part of optimising for speed alone.
const SPEED_PASSES: &str = "inline-entry-points-exhaustive loop-unroll";
/// Those that glissa lacks.
const OTHER_PASSES: &str = "\
    amd-ext-to-khr convert-relaxed-to-half convert-to-sampled-image copy-propagate-arrays \
    descriptor-array-scalar-replacement descriptor-composite-scalar-replacement descriptor-scalar-replacement \
    eliminate-dead-input-components eliminate-dead-members fix-func-call-param fix-storage-class flatten-decorations \
    graphics-robust-access legalize-hlsl legalize-multidim-array loop-fission loop-fusion loop-invariant-code-motion \
    loop-peeling loop-peeling-threshold loop-unroll-partial loop-unswitch merge-return modify-maximal-reconvergence \
    reduce-load-size relax-float-ops remove-duplicates remove-unused-interface-variables \
    replace-desc-array-access-using-var-index replace-invalid-opcode resolve-binding-conflicts \
    split-combined-image-sampler spread-volatile-semantics strength-reduction struct-packing switch-descriptorset \
    trim-capabilities upgrade-memory-model workaround-1209 wrap-opkill";
/// The pass that removes unused resources and inputs. A caller of the others may count on finding those afterwards.
const REMOVES_UNUSED: &str = "--eliminate-dead-code-aggressive";

fn lists(names: &str, flag: &str) -> bool {
    flag.strip_prefix("--").is_some_and(|name| names.split(' ').any(|listed| listed == name))
}

/// A list of spirv-opt's passes, for builds and engines that name them.
///
/// The steps run in one order, whatever that of the list: specializing, optimising, stripping, and renumbering.
///
/// ```
/// use glissa::{Compiler, Recipe, Source, Stage};
///
/// let output = Compiler::new().compile(&Source::new("a.comp", Stage::Compute, "#version 450\nvoid main() {}"))?;
/// let mut recipe = Recipe::default();
/// for flag in ["-Os", "--canonicalize-ids", "--strip-debug"] {
///     recipe.add(flag)?;
/// }
/// let packed = recipe.run(&output.modules()[0])?.module;
/// assert!(!packed.assembly()?.contains("OpName"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Recipe {
    /// What the passes so far ask of the optimiser. Its other fields are the caller's to set.
    pub options: OptimizerOptions,
    numbering: Option<Numbering>,
    /// The flags of the passes that are only parts of optimising.
    parts: Vec<String>,
}

/// Why a flag cannot be added to a [`Recipe`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PassError {
    /// The flag names no pass.
    Unknown(String),
    /// It names a pass that glissa lacks.
    Missing(String),
    /// This part of its value is not of the form `ID:VALUE`.
    DefaultValue(String),
}

impl fmt::Display for PassError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            PassError::Unknown(flag) => write!(f, "`{flag}` names no pass"),
            PassError::Missing(flag) => write!(f, "`{flag}` names a pass of spirv-opt that glissa-opt does not have"),
            PassError::DefaultValue(pair) => {
                write!(f, "`{pair}` is not a specialization constant's id and a value, as `0:64` is")
            }
        }
    }
}

impl std::error::Error for PassError {}

impl Recipe {
    /// Adds the pass that a flag names. A pass that takes a value has it after `=`.
    pub fn add(&mut self, flag: &str) -> Result<(), PassError> {
        let options = &mut self.options;
        let name_and_value = match flag.split_once('=') {
            Some((name, value)) => (name, Some(value)),
            None => (flag, None),
        };
        match name_and_value {
            ("-O", None) => options.goal = Some(Optimization::Speed),
            ("-Os", None) => options.goal = Some(Optimization::Size),
            ("--strip-debug", None) => options.strip_debug = true,
            ("--strip-nonsemantic" | "--strip-reflect", None) => options.strip_nonsemantic = true,
            ("--freeze-spec-const", None) => options.freeze_spec_constants = true,
            ("--set-spec-const-default-value", Some(list)) => options.default_values.extend(default_values(list)?),
            ("--compact-ids", None) => self.numbering = Some(Numbering::Compact),
            ("--canonicalize-ids", None) => self.numbering = Some(Numbering::Canonical),
            (name, None) if lists(INCLUDED_PASSES, name) || lists(SPEED_PASSES, name) => self.parts.push(name.into()),
            (name, _) if lists(INCLUDED_PASSES, name) || lists(OTHER_PASSES, name) => {
                return Err(PassError::Missing(flag.into()));
            }
            _ => return Err(PassError::Unknown(flag.into())),
        }
        Ok(())
    }

    /// A pass that is a part of `-O` or `-Os`, in a list that has no such flag for it.
    ///
    /// No pass runs alone, so [`Recipe::run`] then does more than was asked: all of the optimiser's work.
    pub fn lone_pass(&self) -> Option<&str> {
        let is_left_out = |part: &&str| match self.options.goal {
            Some(Optimization::Speed) => false,
            Some(Optimization::Size) => lists(SPEED_PASSES, part),
            None => true,
        };
        self.parts.iter().map(String::as_str).find(is_left_out)
    }

    /// Does the work of the passes.
    pub fn run(&self, module: &Module) -> Result<Optimized, OptimizeError> {
        let mut optimized = module.optimize(&self.covering_options())?;
        let Some(numbering) = self.numbering else { return Ok(optimized) };
        match glissa_spirv::renumber(&optimized.module.words, numbering) {
            Ok(words) => optimized.module.words = words,
            Err(RenumberError::Damaged(error)) => return Err(error.into()),
            Err(RenumberError::Unsupported(reason)) => {
                optimized.hindrance.get_or_insert_with(|| format!("the module {reason}"));
            }
        }
        Ok(optimized)
    }

    /// The options that do the work of every pass in the list.
    fn covering_options(&self) -> OptimizerOptions {
        let mut options = self.options.clone();
        if self.lone_pass().is_none() {
            return options;
        }
        if options.goal.is_none() && !self.parts.iter().any(|part| part == REMOVES_UNUSED) {
            options.preserve_bindings = true;
            options.preserve_interface = true;
            options.preserve_spec_constants = true;
        }
        let needs_speed = self.parts.iter().any(|part| lists(SPEED_PASSES, part));
        options.goal = Some(if needs_speed { Optimization::Speed } else { Optimization::Size });
        options
    }
}

fn default_values(list: &str) -> Result<Vec<(u32, String)>, PassError> {
    let pair = |word: &str| {
        let (id, value) = word.split_once(':')?;
        let id = match id.strip_prefix("0x") {
            Some(digits) => u32::from_str_radix(digits, 16),
            None => id.parse(),
        };
        Some((id.ok()?, value.into()))
    };
    list.split_whitespace().map(|word| pair(word).ok_or_else(|| PassError::DefaultValue(word.into()))).collect()
}
