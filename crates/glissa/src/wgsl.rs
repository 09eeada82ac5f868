//! Shaders for WebGPU: the result of [`Module::to_wgsl`].

use glissa_source::{Code, Diagnostic, Location, Span};
pub use glissa_wgsl::{Binding, BindingKind, Error, PUSH_CONSTANT_BINDING, SAMPLER_BINDING_OFFSET, Wgsl};

use crate::message::Context;
use crate::validation::{Options, Relaxation};
use crate::{Compiler, DebugInfo, Message, Module, Output};

impl Module {
    /// Writes a module from any compiler as WGSL. What WebGPU cannot do is an error.
    ///
    /// ```
    /// use glissa::{Compiler, Source, Stage};
    ///
    /// let text = "#version 450
    ///     layout(location = 0) out vec4 color;
    ///     void main() { color = vec4(gl_FragCoord.xy / 256.0, 0.0, 1.0); }";
    /// let output = Compiler::new().for_wgsl().compile(&Source::new("ramp.frag", Stage::Fragment, text))?;
    /// let wgsl = output.modules()[0].to_wgsl()?;
    /// assert!(wgsl.text.contains("@fragment"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn to_wgsl(&self) -> Result<Wgsl, Error> {
        // The translation takes a module to be valid, and one that was not compiled here may not be.
        if self.stage.is_none() {
            let mut options = Options::default();
            options.relax(Relaxation::SkipBlockLayout);
            if let Some(finding) = self.validate(&options).iter().find(|finding| finding.is_fatal()) {
                return Err(Error { message: format!("the module is not valid: {finding}"), place: None });
            }
        }
        glissa_wgsl::translate(&self.words)
    }
}

impl Output {
    /// The error of [`Module::to_wgsl`] for one of these modules, as a message that shows its line.
    pub fn refusal(&self, error: &Error) -> Message {
        let Context { sources, names, .. } = &*self.context;
        let name_of = |at: Location| at.name.map_or(sources.file(at.file).name.as_str(), |name| names.text(name));
        let span = match &error.place {
            Some((file, line)) => sources.span_of_line(*line as i32, |at| name_of(at) == file),
            None => Span::NONE,
        };
        Message::new(Diagnostic::new(Code::NotInWebGpu, span, error.message.clone()), self.context.clone())
    }
}

impl Compiler {
    /// Keeps names and lines in the modules, also when they are optimised. [`Module::to_wgsl`] then writes the shader's
    /// own names, and its errors have their lines.
    pub fn for_wgsl(self) -> Compiler {
        self.debug_info(DebugInfo::Lines)
    }
}
