//! The errors and warnings of lowering: what SPIR-V cannot express, too many ids, and internal errors.

use glissa_source::{Code, Diagnostic, Diagnostics, Hint, Span};
use glissa_spirv::{Id, Op, Version};

use crate::Lowered;
use crate::input::Input;
use crate::module::Module;

impl Module<'_> {
    /// The module, or `None` after reporting what kept it from being written.
    pub fn finish(self, diagnostics: &mut Diagnostics) -> Option<Lowered> {
        let Input { options, version, .. } = self.input;
        let is_ordinary = self.is_ordinary();
        for &(span, message) in &self.warnings {
            diagnostics.push(Diagnostic::invalid_module(span, message));
        }
        if let Some((what, since)) = self.beyond_version() {
            let warning = Diagnostic::invalid_module(Span::NONE, format!("{what} needs SPIR-V 1.{}", since as u8));
            diagnostics.push(warning.hint(Hint::SpirvVersion { minor: since as u8 }));
        }
        let error = if self.is_exhausted.get() || self.bound() > MOST_IDS {
            let message = "the shader needs more than the 4,194,303 ids that SPIR-V allows";
            let note = "comparing large arrays, or copying them between layouts, takes ids for each element";
            Diagnostic::new(Code::TooManyIds, Span::NONE, message).note(note)
        } else if let Some(error) = self.error.into_inner() {
            error
        } else if let Ok(words) = self.builder.finish(Version(version.word()), options.generator) {
            return Some(Lowered { words, is_ordinary });
        } else {
            let message = "the shader needs an instruction of more than 65,535 words";
            let note = "SPIR-V cannot hold an array constant, a structure, a `switch` or a name that long";
            Diagnostic::new(Code::InstructionTooLong, Span::NONE, message).note(note)
        };
        diagnostics.push(error);
        None
    }
}

/// The most ids that every SPIR-V consumer must take.
pub const MOST_IDS: u32 = 0x3f_ffff;

impl Module<'_> {
    /// Whether `count` more ids can be had.
    pub fn has_ids_for(&self, count: u32) -> bool {
        self.is_exhausted.set(self.is_exhausted.get() || self.bound().saturating_add(count) > MOST_IDS);
        !self.is_exhausted.get()
    }

    /// Reports what SPIR-V cannot express, and gives an undefined value for the walk to go on with.
    #[cold]
    pub fn unsupported(&mut self, span: Span, what: &str) -> Id {
        self.error
            .get_or_init(|| Diagnostic::new(Code::NotInSpirv, span, format!("{what} cannot be compiled to SPIR-V")));
        let ty = self.bool_type();
        self.intern(Op::Undef, ty, &[])
    }

    /// Reports, once for each kind, what makes the module invalid though drivers take it. [`Span::NONE`] stands for
    /// the current statement.
    #[cold]
    pub fn warn(&mut self, span: Span, message: &'static str) {
        if self.warnings.iter().all(|earlier| earlier.1 != message) {
            self.warnings.push((if span.is_none() { self.statement } else { span }, message));
        }
    }

    /// Records the current statement, as the position of internal errors and warnings.
    pub fn note_statement(&mut self, span: Span) {
        self.statement = span;
    }

    /// Unwraps a value that an earlier phase guarantees. If it is missing, this reports an internal error and goes on
    /// with `stand_in`. No module is written then.
    #[inline]
    #[track_caller]
    pub fn sure_or<T>(&self, promised: Option<T>, stand_in: T) -> T {
        let Some(value) = promised else {
            self.report_broken_promise();
            return stand_in;
        };
        value
    }

    /// [`Self::sure_or`], for a type with a default to go on with.
    #[inline]
    #[track_caller]
    pub fn sure<T: Default>(&self, promised: Option<T>) -> T {
        self.sure_or(promised, T::default())
    }

    #[cold]
    #[track_caller]
    fn report_broken_promise(&self) {
        let _ = self.error.set(Diagnostic::internal(self.statement, "lowering lacks something that it relies on"));
    }

    /// The type of a value.
    #[inline]
    #[track_caller]
    pub fn type_of(&self, value: Id) -> Id {
        self.sure(self.result_type(value))
    }

    /// An operand that the instruction of `id` must have.
    #[inline]
    #[track_caller]
    pub fn operand(&self, id: Id, index: usize) -> u32 {
        self.sure(self.find_operand(id, index))
    }
}
