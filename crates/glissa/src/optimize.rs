//! The optimiser, for this compiler's modules and for any other.

pub use glissa_opt::{Error as OptimizeError, Goal as Optimization, Options as OptimizerOptions};

use crate::{Compiler, DebugInfo, Module, Switch, ToolError, tools};

/// What [`Module::optimize`] made of a module.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Optimized {
    /// The module after optimising.
    pub module: Module,
    /// Why its code was left as it was, if it had to be. Stripping and specialization have still been done.
    pub hindrance: Option<String>,
}

impl Module {
    /// Does what `glissa-opt` does, to a module from any compiler.
    ///
    /// ```
    /// use glissa::{Compiler, Optimization, OptimizerOptions, Source, Stage};
    ///
    /// let text = "#version 450\nvoid main() { int unused = 1; }";
    /// let output = Compiler::new().compile(&Source::new("a.comp", Stage::Compute, text))?;
    /// let mut options = OptimizerOptions::default();
    /// options.goal = Some(Optimization::Size);
    /// options.strip_debug = true;
    /// let optimized = output.modules()[0].optimize(&options)?.module;
    /// assert!(optimized.words().len() < output.words().len());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn optimize(&self, options: &OptimizerOptions) -> Result<Optimized, OptimizeError> {
        let glissa_opt::Outcome { words, hindrance } = glissa_opt::optimize(&self.words, options)?;
        Ok(Optimized { module: Module { words, ..*self }, hindrance })
    }
}

impl Compiler {
    /// Optimises a module that this compiler made. An invalid one is refused. If `GLISSA_SPIRV_OPT` names a program, that
    /// runs instead.
    ///
    /// After [`Compiler::shaderc`] it also strips names, unless there is debug information.
    pub fn optimize(&self, module: &Module, goal: Optimization) -> Result<Module, ToolError> {
        let mut options = OptimizerOptions::default();
        options.goal = Some(goal);
        options.strip_debug = self.is_shaderc && self.debug_info == DebugInfo::Names;
        options.preserve_bindings = self.has(Switch::PreserveBindings);
        options.preserve_interface = self.has(Switch::PreserveInterface);
        options.skip_validation = module.is_vetted;
        options.validator = self.options_before_optimizing();
        if let Some(program) = std::env::var_os(tools::OPTIMIZER_VARIABLE).filter(|it| !it.is_empty()) {
            return self.run_spirv_opt(program, module, &options);
        }
        let rejection = |error| ToolError::Rejected(format!("the module cannot be optimised: {error}"));
        Ok(module.optimize(&options).map_err(rejection)?.module)
    }
}
