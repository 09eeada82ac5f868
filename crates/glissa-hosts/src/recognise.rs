//! Tells whether a shader is written for a host.

use std::path::Path;

use crate::Host;

/// What gives a host's shaders away, beside its markers and its includes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Signs {
    pub suffixes: Vec<String>,
    pub defined: Vec<String>,
    pub lacking: Vec<String>,
    pub root_files: Vec<String>,
}

/// What is known of a shader, together with the files that it includes.
pub trait Evidence {
    fn path(&self) -> &Path;
    /// Of the shader's own file.
    fn text(&self) -> &[u8];
    fn has_version(&self) -> bool;
    /// Whether it declares a name outside any function.
    fn defines(&self, name: &str) -> bool;
    /// Whether it uses a name that it declares nowhere.
    fn lacks(&self, name: &str) -> bool;
    fn includes(&self, name: &str) -> bool;
    fn exists(&self, path: &Path) -> bool;
}

impl Host {
    pub fn recognises(&self, shader: &dyn Evidence) -> bool {
        let signs = &self.signs;
        let has_suffix =
            signs.suffixes.iter().any(|suffix| shader.path().extension().is_some_and(|it| it == &**suffix));
        let has_marker = !self.markers.is_empty()
            && crate::sections::lines(shader.text()).any(|line| self.marker(&shader.text()[line]).is_some());
        let is_in_root = self
            .root_of(shader.path())
            .is_some_and(|root| signs.root_files.iter().any(|name| shader.exists(&root.join(name))));
        has_suffix || has_marker || is_in_root || self.would_complete(shader)
    }

    /// A shader that has its own `#version`, or declares what the host would, was made to stand alone.
    fn would_complete(&self, shader: &dyn Evidence) -> bool {
        let signs = &self.signs;
        let has_own_main = !self.after.is_empty() && shader.defines("main");
        if shader.has_version() || has_own_main {
            return false;
        }
        let has_sign = signs.defined.iter().any(|name| shader.defines(name))
            || signs.lacking.iter().any(|name| shader.lacks(name))
            || self.empty_includes.iter().any(|name| shader.includes(name));
        has_sign && !signs.lacking.iter().any(|name| shader.defines(name))
    }

    /// The folder that an `#include` with a leading `/` starts from.
    pub fn root_of<'a>(&self, shader: &'a Path) -> Option<&'a Path> {
        let name = self.include_root.as_deref()?;
        shader.ancestors().skip(1).find(|folder| folder.file_name().is_some_and(|it| it == name))
    }
}
