//! The validator, for this compiler's modules and for any other.

use glissa_val::{Environment, Finding, Options, Relaxation};

use crate::{Compiler, Module, SpirvVersion, Target, ToolError, VulkanVersion};

/// The rules that a feature of the device lifts. A shader that breaks one is right for a device that has the feature.
const FEATURES: [Relaxation; 5] = [
    Relaxation::ScalarBlockLayout,
    Relaxation::WorkgroupScalarBlockLayout,
    Relaxation::LocalSizeId,
    Relaxation::OffsetTextureOperand,
    Relaxation::BitwiseOfAnyWidth,
];

impl Module {
    /// Does what `glissa-val` does, to a module from any compiler. It is valid if no finding is fatal.
    ///
    /// ```
    /// use glissa::validation::{Environment, Options};
    /// use glissa::{Compiler, Source, Stage};
    ///
    /// let text = "#version 450\nuniform sampler2DRect picture;\nvoid main() {}";
    /// let compiler = Compiler::new().set(glissa::Switch::AutoBindings, true);
    /// let output = compiler.compile(&Source::new("a.frag", Stage::Fragment, text))?;
    /// let vulkan = Options::new(Environment::named("vulkan1.3").unwrap());
    /// let findings = output.modules()[0].validate(&vulkan);
    /// assert_eq!(findings[0].message, "Vulkan has no capability SampledRect");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn validate(&self, options: &Options) -> Vec<Finding> {
        glissa_val::validate(&self.words, options)
    }
}

impl Compiler {
    /// Validates a module for this compiler's target, on a device that has every feature. Warnings are left out.
    pub fn validate_module(&self, module: &Module) -> Result<(), ToolError> {
        let findings = module.validate(&self.validator_options());
        let errors: Vec<String> = findings.iter().filter(|it| it.is_fatal()).map(Finding::to_string).collect();
        if errors.is_empty() {
            return Ok(());
        }
        Err(ToolError::Rejected(format!("invalid SPIR-V: {}", errors.join("\n"))))
    }

    /// The options of [`Compiler::validate_module`], for [`Module::validate`].
    pub fn validator_options(&self) -> Options {
        let mut options = Options::new(Environment::named(&self.environment_name()).unwrap_or(Environment::UNIVERSAL));
        for feature in FEATURES {
            options.relax(feature);
        }
        options
    }

    /// What a module must pass to be optimised. As in glslc, it need not be valid in these ways.
    pub(crate) fn options_before_optimizing(&self) -> Options {
        let mut options = self.validator_options();
        options.relax(Relaxation::SkipBlockLayout);
        options.relax(Relaxation::BeforeHlslLegalization);
        options
    }

    /// The name that SPIRV-Tools has for the target.
    pub(crate) fn environment_name(&self) -> String {
        match (self.target, self.spirv) {
            (Target::Vulkan(VulkanVersion::V1_1), Some(SpirvVersion::V1_4)) => "vulkan1.1spv1.4".into(),
            (Target::Vulkan(vulkan), spirv) if spirv <= Some(vulkan.spirv()) => format!("vulkan1.{}", vulkan as u8),
            (_, Some(spirv)) if spirv > SpirvVersion::V1_0 => format!("spv1.{}", spirv as u8),
            _ => "opengl4.5".into(),
        }
    }
}
