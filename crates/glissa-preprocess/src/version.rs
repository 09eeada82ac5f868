//! `#version`: found before anything else is read, since it decides how the rest is read.

use glissa_language::{Client, Profile, Stage};
use glissa_source::{Code, Diagnostic, Edit, Span};

use crate::preprocessor::Preprocessor;
use crate::token::Lexeme;
use crate::{LAST_DRIVER_VERSION, Reading, TokenKind, scan};

const ES_VERSIONS: [u16; 4] = [100, 300, 310, 320];
const DESKTOP_VERSIONS: [u16; 13] = [110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];

#[derive(Default)]
pub struct VersionLine {
    /// The number.
    pub span: Span,
    /// The offset of the `#`, if the directive stands where it may.
    proper_start: Option<usize>,
}

struct Written<'t> {
    start: usize,
    number: std::ops::Range<usize>,
    profile: &'t [u8],
}

/// Finds the first `#version` that begins a line and has a number.
fn find(text: &[u8]) -> Option<Written<'_>> {
    let token_at = |from| {
        let start = scan::next_token(text, from, false);
        start..start + scan::token(&text[start..]).1
    };
    let mut start = scan::next_token(text, scan::content_start(text), true);
    while start < text.len() {
        if text[start] == b'#' {
            let word = token_at(start + 1);
            let number = token_at(word.end);
            if &text[word] == b"version" && matches!(text.get(number.start), Some(b'1'..=b'9')) {
                return Some(Written { start, profile: &text[token_at(number.end)], number });
            }
        }
        start = scan::next_token(text, scan::line_end(text, start), true);
    }
    None
}

fn profile_named(word: &[u8]) -> Option<Profile> {
    [Profile::Es, Profile::Core, Profile::Compatibility].into_iter().find(|profile| profile.name().as_bytes() == word)
}

/// The first desktop and ES versions that have a stage, even if only through an extension.
fn first_versions(stage: Stage) -> (u16, u16) {
    match stage {
        Stage::Vertex | Stage::Fragment => (110, 100),
        Stage::Geometry | Stage::TessControl | Stage::TessEvaluation => (150, 310),
        Stage::Compute => (420, 310),
        Stage::Task | Stage::Mesh => (450, 320),
        _ => (460, 0),
    }
}

impl Preprocessor<'_> {
    /// Chooses the version and profile. After an error they are the nearest that work, so that reading can go on.
    pub(crate) fn choose_version(&mut self) {
        let text = self.reader.text.clone();
        let (mut version, default_profile) = self.options.default_version;
        let mut profile = Some(default_profile).filter(|&profile| profile != Profile::None && version >= 150);
        if let Some(Written { start, number, profile: word }) = find(&text) {
            self.version_line.span = self.mark(number.start, number.end);
            version = String::from_utf8_lossy(&text[number]).parse().unwrap_or(u16::MAX);
            profile = profile_named(word);
            let before = &text[scan::content_start(&text)..start];
            let is_first = scan::next_token(before, 0, true) == before.len();
            let must_lead = profile == Some(Profile::Es) && version >= 300 && self.options.forced_version.is_none();
            if must_lead && !before.iter().all(|byte| b" \t".contains(byte)) {
                self.version_error("in ESSL, `#version` must be the very first line, even before comments");
            } else if is_first || self.options.relaxed_errors {
                self.version_line.proper_start = Some(start);
            }
        }
        if let Some((forced, forced_profile)) = self.options.forced_version {
            if let Some(forced_profile) = forced_profile
                && !self.version_line.span.is_none()
                && (version, profile.unwrap_or(Profile::None)) != (forced, forced_profile)
            {
                let message = format!(
                    "the forced version {forced}{} overrides the shader's own `#version`",
                    forced_profile.name()
                );
                let warning =
                    Diagnostic::new(Code::Version, Span::NONE, message).with_severity(glissa_source::Severity::Warning);
                self.diagnostics.push(warning.label(self.version_line.span, "it is set here"));
            }
            version = forced;
            profile = forced_profile.map_or(profile, |forced| Some(forced).filter(|&it| it != Profile::None));
        }
        self.choose_profile(version, profile);
        if let Some((least, profile)) = self.options.least_version
            && !self.environment.is_es()
        {
            self.environment.version = self.environment.version.max(least);
            self.environment.profile = profile;
        }
        self.fit_stage();
        self.fit_target();
    }

    fn choose_profile(&mut self, version: u16, written: Option<Profile>) {
        let natural = match version {
            _ if ES_VERSIONS.contains(&version) => Profile::Es,
            150.. => Profile::Core,
            _ => Profile::None,
        };
        let mut profile = natural;
        match (written, natural) {
            (Some(_), _) if version < 150 => self.version_error("versions before 150 take no profile"),
            (Some(Profile::Es), Profile::Es) => {}
            (_, Profile::Es) if version > 100 => self.version_error(format!("write `#version {version} es`")),
            (Some(Profile::Es), _) => self.version_error("the profile `es` is for versions 300, 310 and 320"),
            _ => profile = written.unwrap_or(natural),
        }
        self.environment.version = version;
        self.environment.profile = profile;
        if natural != Profile::Es && !DESKTOP_VERSIONS.contains(&version) {
            self.version_error("there is no such version of GLSL");
            self.environment.version = 450;
            self.environment.profile = Profile::Core;
        }
    }

    fn fit_stage(&mut self) {
        let stage = self.environment.stage;
        let (desktop, es) = first_versions(stage);
        if !self.environment.at_least(desktop, es) {
            self.raise_version(desktop, es, &format!("a {} shader", stage.name()));
        }
    }

    fn fit_target(&mut self) {
        let (desktop, what) = match self.environment.target.client {
            _ if !self.environment.is_spirv() => return,
            Some(Client::Vulkan(_)) => (140, "SPIR-V for Vulkan"),
            Some(Client::OpenGl) => (330, "SPIR-V for OpenGL"),
            None => (110, "SPIR-V"),
        };
        let is_compatibility = self.environment.profile == Profile::Compatibility;
        let is_for_driver = match self.options.reading {
            Reading::Target => false,
            Reading::NoTarget | Reading::AlwaysDriver => true,
            Reading::ByVersion => is_compatibility || !self.environment.at_least(desktop, 310),
            Reading::Driver => is_compatibility || !self.environment.at_least(LAST_DRIVER_VERSION + 1, 310),
        };
        if is_for_driver {
            return self.environment.target = Default::default();
        }
        if is_compatibility {
            self.version_error("the compatibility profile cannot be compiled to SPIR-V");
        }
        self.raise_version(desktop, 310, what);
    }

    fn raise_version(&mut self, desktop: u16, es: u16, what: &str) {
        if self.environment.at_least(desktop, es) {
            return;
        }
        let or_es = if es == 0 { String::new() } else { format!(" or `#version {es} es`") };
        self.version_error(format!("{what} needs at least `#version {desktop}`{or_es}"));
        let environment = &mut self.environment;
        if environment.is_es() && es != 0 {
            environment.version = es;
        } else {
            environment.version = desktop;
            if environment.profile != Profile::Compatibility {
                environment.profile = if desktop >= 150 { Profile::Core } else { Profile::None };
            }
        }
    }

    /// These concern the whole shader, so they are reported without a line.
    fn version_error(&mut self, message: impl Into<String>) {
        let mut error = Diagnostic::new(Code::Version, Span::NONE, message)
            .label(self.version_line.span, "the version is set here");
        if self.version_line.span.is_none() && self.options.forced_version.is_none() {
            let note = format!("a shader without `#version` counts as version {}", self.options.default_version.0);
            error = error.note(note).edit(Edit::AddDirective("#version 450".into()));
        }
        self.diagnostics.push(error);
    }

    /// `# version number profile`
    pub(crate) fn version(&mut self, hash: Lexeme, directive: Span) {
        let number = self.lex();
        if number.kind != TokenKind::Number || self.spelling(number).starts_with('0') {
            return self.expected("a version number such as 450", number);
        }
        let in_root = self.reader.segment.file == self.root && self.suspended.is_empty();
        if !in_root || self.version_line.proper_start != Some(hash.start as usize) {
            self.error(directive, Code::Version, "`#version` must come once, before anything else");
        }
        let mut next = self.lex();
        let profile = profile_named(self.word(next).as_bytes());
        if self.text.is_some() {
            let line = format!("#version {} {}", self.spelling(number), profile.map_or("", Profile::name));
            self.write_version(directive, line.trim_end());
        }
        if profile.is_some() {
            next = self.lex();
        }
        if !next.ends_line() {
            self.expected(
                if profile.is_some() { "the end of the line" } else { "`core`, `compatibility` or `es`" },
                next,
            );
        }
    }
}
