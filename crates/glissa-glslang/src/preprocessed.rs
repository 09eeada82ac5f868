//! What `preprocess` has made, which is what `parse` compiles in the C interface.
//!
//! Every caller of that interface must preprocess, and few ask for the text. So the text is written only when it is
//! wanted, from the shader and the answers that its includes got.

use std::ffi::{CStr, CString, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use glissa::steps::Session;
use glissa::{Compiler, Source, Stage};

use crate::c_text;
use crate::environment::Rules;
use crate::input::DefaultVersion;

/// All that decides which tokens a shader gives, apart from its text and its includes.
#[derive(Clone, PartialEq, Eq)]
pub struct Conditions {
    pub preamble: String,
    pub rules: Rules,
    pub version: DefaultVersion,
    pub overriding_version: c_int,
}

/// A reading that can be done again, without the caller's callbacks or files.
pub struct Recipe {
    pub conditions: Conditions,
    /// It replays the includes.
    pub compiler: Compiler,
    pub source: Source,
}

pub struct Preprocessed {
    /// Nothing if the text did not come from a reading that succeeded.
    recipe: Option<Recipe>,
    text: OnceLock<CString>,
}

impl Preprocessed {
    pub fn of_recipe(recipe: Recipe) -> Preprocessed {
        Preprocessed { recipe: Some(recipe), text: OnceLock::new() }
    }

    pub fn of_text(text: CString) -> Preprocessed {
        Preprocessed { recipe: None, text: text.into() }
    }

    /// The recipe, if following it comes to the same as reading the text under these conditions. Following it is
    /// faster, and lets messages show the lines as they were written.
    pub fn recipe_for(&self, conditions: &Conditions) -> Option<&Recipe> {
        self.recipe.as_ref().filter(|recipe| recipe.conditions == *conditions)
    }

    pub fn source(&self, stage: Stage) -> Source {
        Source::new("", stage, self.text().to_bytes())
    }

    pub fn text(&self) -> &CStr {
        self.text.get_or_init(|| {
            let write = || {
                let recipe = self.recipe.as_ref()?;
                Session::new().preprocessed_text(&recipe.compiler, &recipe.source)
            };
            // This runs outside any step that would catch a panic.
            c_text(&catch_unwind(AssertUnwindSafe(write)).ok().flatten().unwrap_or_default())
        })
    }
}
