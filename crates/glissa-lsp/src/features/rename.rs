//! Renames a name everywhere, asks the user about the doubtful places, or says why it cannot.

use std::rc::Rc;

use glissa_ide::text::is_word_byte;
use glissa_ide::{Analysis, Place, Symbol};
use glissa_preprocess::TokenKind;
use glissa_sema::Entity;
use glissa_syntax::WordStatus;
use lsp_types::{MessageType, Range, RenameParams, TextDocumentPositionParams};
use serde_json::{Value, json};

use super::Failure;
use crate::edits::Change;
use crate::uses::Uses;
use crate::workspace::Workspace;

const EVERYWHERE: &str = "Rename there too";
const ONLY_CERTAIN: &str = "Leave those";
const MOST_LISTED: usize = 8;
/// So many shaders are checked even if they do not spell the new name, since their host or version may know it.
const ALWAYS_CHECKED: usize = 4;

pub enum Outcome {
    Edit(Value),
    /// The editor cannot confirm single edits, but can show a question.
    Ask(Question),
}

pub struct Question {
    /// Of `window/showMessageRequest`.
    pub params: Value,
    uses: Uses,
    new_name: String,
}

fn target(
    workspace: &mut Workspace,
    at: &TextDocumentPositionParams,
) -> Result<(Place, Symbol, Rc<Analysis>), Failure> {
    let nothing = "there is no name here that this build reads";
    let (path, _, offset) = workspace.cursor(at).ok_or(nothing)?;
    let analysis = workspace.analysis_at(&path, offset).ok_or(nothing)?;
    let (region, symbol) = analysis.at(&path, offset).next().ok_or(nothing)?;
    let name = analysis.text(analysis.name(symbol).ok_or("only a name can be renamed")?);
    if name == "main"
        || name.starts_with("gl_")
        || analysis.declaration(symbol).and_then(|it| analysis.place(it)).is_none()
    {
        return Err(format!("`{name}` is not a name that the shader chose").into());
    }
    Ok((analysis.place(region).ok_or(nothing)?, symbol, analysis))
}

pub fn prepare(workspace: &mut Workspace, at: TextDocumentPositionParams) -> Result<Option<Range>, Failure> {
    let (place, ..) = target(workspace, &at)?;
    Ok(workspace.locations(&[place]).pop().map(|location| location.range))
}

pub fn rename(workspace: &mut Workspace, params: RenameParams) -> Result<Outcome, Failure> {
    workspace.cancellation.check()?;
    // A header may have changed on disk since the file was last analysed.
    workspace.invalidate(&crate::workspace::path_of(&params.text_document_position.text_document.uri));
    let (start, symbol, analysis) = target(workspace, &params.text_document_position)?;
    let name = params.new_name;
    let is_word = name.as_bytes().iter().all(is_word_byte) && name.starts_with(|first: char| !first.is_ascii_digit());
    let directives = &analysis.recording.input.directives;
    let status = glissa_syntax::word_status(&name, analysis.environment(), directives.extensions.at(directives.end));
    if !is_word || status != WordStatus::Name || name.starts_with("gl_") || name.starts_with("GL_") {
        return Err(format!("`{name}` cannot be a name in GLSL").into());
    }
    let uses = workspace.uses(&start, symbol, &analysis)?;
    if uses.is_partial {
        let reason = "in some build this name is built in, is made by `##`, or is in a command line or a host, where no \
                      edit reaches";
        return Err(reason.into());
    }
    check_meaning(workspace, &start, &uses, &name)?;
    if uses.is_looked_up {
        let old = analysis.name(symbol).map_or("", |name| analysis.text(name));
        workspace.warnings.push(format!("If your program looks up `{old}` by its name, rename it there too."));
    }

    if uses.doubtful.is_empty() || workspace.client.takes_annotations() {
        let all = changes(&uses.certain, &name, Doubt::None).chain(changes(&uses.doubtful, &name, Doubt::Unsettled));
        return Ok(Outcome::Edit(workspace.edit(all.collect())?));
    }
    let doubt =
        format!("no build shows whether the same name means the same thing at {}", list(workspace, &uses.doubtful));
    if !workspace.client.has("/window/showMessage") {
        return Err(format!("{doubt}, and this editor cannot ask you").into());
    }
    let actions = [EVERYWHERE, ONLY_CERTAIN].map(|title| json!({ "title": title }));
    let params = json!({ "type": MessageType::WARNING, "message": format!("Rename: {doubt}."), "actions": actions });
    Ok(Outcome::Ask(Question { params, uses, new_name: name }))
}

impl Question {
    pub fn settle(self, workspace: &Workspace, answer: &Value) -> Result<Value, Failure> {
        let doubtful = match answer["title"].as_str() {
            Some(EVERYWHERE) => &self.uses.doubtful[..],
            Some(ONLY_CERTAIN) => &[],
            _ => return Ok(Value::Null),
        };
        let all =
            [&self.uses.certain, doubtful].into_iter().flat_map(|places| changes(places, &self.new_name, Doubt::None));
        Ok(workspace.edit(all.collect())?)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Doubt {
    None,
    Unsettled,
}

fn changes(places: &[Place], name: &str, doubt: Doubt) -> impl Iterator<Item = Change> {
    places.iter().map(move |place| Change {
        place: place.clone(),
        text: name.into(),
        is_doubtful: doubt == Doubt::Unsettled,
    })
}

/// `a.frag:3, b.glsl:7 and 2 more`
fn list(workspace: &Workspace, places: &[Place]) -> String {
    let shown = &places[..places.len().min(MOST_LISTED)];
    let spell = |(place, location): (&Place, lsp_types::Location)| {
        format!("{}:{}", place.path.file_name().unwrap_or_default().display(), location.range.start.line + 1)
    };
    let mut words: Vec<_> = shown.iter().zip(workspace.locations(shown)).map(spell).collect();
    words.dedup();
    let more =
        if places.len() > shown.len() { format!(" and {} more", places.len() - shown.len()) } else { String::new() };
    words.join(", ") + &more
}

/// Where the new name is already in use, it might hide or be hidden. This analyses those builds both ways and compares.
fn check_meaning(workspace: &mut Workspace, start: &Place, uses: &Uses, name: &str) -> Result<(), Failure> {
    let mut places: Vec<&Place> = uses.certain.iter().chain(&uses.doubtful).collect();
    places.sort();
    let mut renamed = workspace.texts.clone();
    for places in places.chunk_by(|a, b| a.path == b.path) {
        let old = renamed.read(&places[0].path).unwrap_or_default();
        let mut new = Vec::new();
        let mut copied = 0;
        for place in places {
            new.extend([old.get(copied..place.start as usize).ok_or("a file has changed")?, name.as_bytes()].concat());
            copied = place.end as usize;
        }
        new.extend_from_slice(old.get(copied..).ok_or("a file has changed")?);
        renamed.set(&places[0].path, Some(new.into()));
    }

    let root = workspace.root_of(&start.path);
    let project = &workspace.projects[&root];
    for (index, &shader) in uses.shaders.iter().enumerate() {
        workspace.cancellation.check()?;
        let is_spelled = project.graph.mention(&project.graph.with_includes([shader]), name).is_some();
        let is_checked = is_spelled || index < ALWAYS_CHECKED;
        if !is_checked && !project.graph[shader].is_stated {
            continue;
        }
        for recipe in
            project.recipes(&workspace.texts, shader).iter().filter(|it| is_checked || it.command.contains(name))
        {
            if meaning(&workspace.texts.job(recipe).analyze(None)) != meaning(&renamed.job(recipe).analyze(None)) {
                let shader = recipe.build.path.file_name().unwrap_or_default().display();
                return Err(format!("with the name `{name}`, {shader} would mean something else").into());
            }
        }
    }
    Ok(())
}

/// What must not change in a rename: the kinds of the tokens, what each name refers to, and the number of errors.
fn meaning(analysis: &Analysis) -> (Vec<TokenKind>, Vec<Symbol>, usize) {
    let symbols = analysis.occurrences.iter().map(|occurrence| occurrence.symbol);
    let symbols = symbols.filter(|symbol| !matches!(symbol, Symbol::Entity(Entity::Overloads(_))));
    let tokens = analysis.recording.input.tokens.iter().map(|token| token.kind);
    (tokens.collect(), symbols.collect(), analysis.recording.error_count())
}
