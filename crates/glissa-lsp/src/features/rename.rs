//! Renames a name in every build that has it, or says why that would break one.

use std::collections::HashMap;

use glissa_preprocess::TokenKind;
use glissa_sema::Entity;
use lsp_types::{Range, RenameParams, TextDocumentPositionParams, TextEdit, WorkspaceEdit};

use crate::analysis::{Analysis, Place, Symbol};
use crate::text::is_word_byte;
use crate::workspace::Workspace;

fn target(workspace: &mut Workspace, at: &TextDocumentPositionParams) -> Result<Place, String> {
    let nothing = "there is no name here that this build reads";
    let (path, _, offset) = workspace.cursor(at).ok_or(nothing)?;
    let analysis = workspace.analysis(&path).ok_or(nothing)?;
    let (region, symbol) = analysis.at(&path, offset).next().ok_or(nothing)?;
    let name = analysis.text(analysis.name(symbol).ok_or("only a name can be renamed")?);
    if name == "main" || name.starts_with("gl_") || analysis.declaration(symbol).is_none() {
        return Err(format!("`{name}` is not a name that the shader chose"));
    }
    Ok(analysis.place(region).ok_or(nothing)?)
}

pub fn prepare(workspace: &mut Workspace, at: TextDocumentPositionParams) -> Result<Option<Range>, String> {
    let place = target(workspace, &at)?;
    Ok(workspace.locations(&[place]).pop().map(|location| location.range))
}

pub fn rename(workspace: &mut Workspace, params: RenameParams) -> Result<WorkspaceEdit, String> {
    let start = target(workspace, &params.text_document_position)?;
    let name = &params.new_name;
    let is_word = name.as_bytes().iter().all(is_word_byte) && name.starts_with(|first: char| !first.is_ascii_digit());
    let analysis = workspace.analysis(&start.path).ok_or("the file is not open")?;
    let directives = &analysis.recording.input.directives;
    let is_keyword = glissa_syntax::is_keyword(name, analysis.environment(), directives.extensions.at(directives.end));
    if !is_word || is_keyword.is_some() || name.starts_with("gl_") || name.starts_with("GL_") {
        return Err(format!("`{name}` cannot be a name in GLSL"));
    }
    let set = workspace.rename_set(start);
    if set.is_partial {
        return Err(
            "in some build this name is built in, is made by `##` or is on the command line, where no edit reaches"
                .into(),
        );
    }

    // Apply the edits to a copy of the texts. Going backwards keeps the earlier offsets valid.
    let mut renamed = workspace.texts.clone();
    for places in set.places.chunk_by(|a, b| a.path == b.path) {
        let mut text = renamed.read(&places[0].path).unwrap_or_default().to_vec();
        for place in places.iter().rev() {
            text.splice(place.start as usize..place.end as usize, name.bytes());
        }
        renamed.set(&places[0].path, Some(text.into()));
    }
    // Where the new name is already in use, it might hide or be hidden. Analyse those builds both ways and compare.
    for recipe in
        set.shaders.iter().filter(|shader| shader.mentions(&workspace.texts, name)).flat_map(|shader| &shader.recipes)
    {
        if meaning(&workspace.texts.job(recipe).analyze(None)) != meaning(&renamed.job(recipe).analyze(None)) {
            let shader = recipe.build.path.file_name().unwrap_or_default().display();
            return Err(format!("with the name `{name}`, {shader} would mean something else"));
        }
    }

    let mut changes = HashMap::<_, Vec<_>>::new();
    for location in workspace.locations(&set.places) {
        changes.entry(location.uri).or_default().push(TextEdit::new(location.range, name.clone()));
    }
    Ok(WorkspaceEdit::new(changes))
}

/// What must not change in a rename: the kinds of the tokens, what each name refers to, and the number of errors.
fn meaning(analysis: &Analysis) -> (Vec<TokenKind>, Vec<Symbol>, usize) {
    let symbols = analysis.occurrences.iter().map(|occurrence| occurrence.symbol);
    let symbols = symbols.filter(|symbol| !matches!(symbol, Symbol::Entity(Entity::Overloads(_))));
    let tokens = analysis.recording.input.tokens.iter().map(|token| token.kind);
    (tokens.collect(), symbols.collect(), analysis.recording.error_count())
}
