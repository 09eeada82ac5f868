//! What the directives of a shader tell the later phases.

use glissa_language::{Behavior, Environment, Extension, ExtensionSet};
use glissa_source::{FileId, Span};

#[derive(Clone, Debug)]
pub struct Directives {
    pub environment: Environment,
    /// The file that the unit starts in.
    pub file: FileId,
    /// The number in `#version`. It points nowhere if there is none.
    pub version_span: Span,
    pub extensions: Extensions,
    /// In reading order. Unknown pragmas are left out.
    pub pragmas: Vec<Pragma>,
    /// The end of the input.
    pub end: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pragma {
    pub kind: PragmaKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PragmaKind {
    Optimize(bool),
    Debug(bool),
    /// `#pragma STDGL invariant(all)`
    InvariantAll,
    UseStorageBuffer,
    UseVulkanMemoryModel,
    UseVariablePointers,
    UseReplicatedComposites,
    Shader64BitIndexing,
    PromoteUint32Indices,
}

/// The behaviour of every extension at one position, with what each `#extension` implies already applied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ExtensionState {
    /// `enable`, `require` or `warn`.
    pub on: ExtensionSet,
    pub warn: ExtensionSet,
}

impl ExtensionState {
    /// `require` comes back as [`Behavior::Enable`].
    pub fn behavior(&self, extension: Extension) -> Behavior {
        match (self.on.contains(extension), self.warn.contains(extension)) {
            (false, _) => Behavior::Disable,
            (true, true) => Behavior::Warn,
            (true, false) => Behavior::Enable,
        }
    }
}

/// Extension behaviour as a function of token position.
#[derive(Clone, Debug, Default)]
pub struct Extensions {
    /// Earlier states, each with the position at which it ended.
    history: Vec<(u32, ExtensionState)>,
    last: ExtensionState,
    /// Every extension that was ever turned on by name or by implication. `#extension all` adds none.
    pub requested: ExtensionSet,
}

impl Extensions {
    /// The state at the first token of `span`. A span that points nowhere gets the final state.
    #[inline]
    pub fn at(&self, span: Span) -> &ExtensionState {
        let position = span.position().wrapping_sub(1);
        match self.history.last() {
            Some(&(end, _)) if position < end => &self.history[self.history.partition_point(|old| old.0 <= position)].1,
            _ => &self.last,
        }
    }

    #[inline]
    pub fn is_on(&self, extension: Extension, span: Span) -> bool {
        self.at(span).on.contains(extension)
    }

    pub fn any_on(&self, extensions: &[Extension], span: Span) -> bool {
        let state = self.at(span);
        extensions.iter().any(|&extension| state.on.contains(extension))
    }

    pub fn behavior(&self, extension: Extension, span: Span) -> Behavior {
        self.at(span).behavior(extension)
    }

    /// Puts `state` in force for the tokens after `span`.
    pub fn change(&mut self, span: Span, state: ExtensionState) {
        if state != self.last {
            self.history.push((span.position(), std::mem::replace(&mut self.last, state)));
        }
    }
}
