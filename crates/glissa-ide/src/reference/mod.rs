//! What the built-in functions and variables do, and the names of their parameters. `functions.txt` explains the rows.

const FUNCTIONS: &str = include_str!("functions.txt");
const VARIABLES: &str = include_str!("variables.txt");
/// The functions that have a page of their own name among the reference pages of OpenGL 4.
const PAGES: &str = include_str!("pages.txt");
const VENDORS: [&str; 7] = ["EXT", "NV", "ARB", "AMD", "OES", "ARM", "QCOM"];

const REFERENCE_PAGES: &str = "https://registry.khronos.org/OpenGL-Refpages/gl4/html";
const FUNCTIONS_CHAPTER: &str = "https://docs.vulkan.org/glsl/latest/chapters/builtinfunctions.html";
pub const VARIABLES_CHAPTER: &str = "https://docs.vulkan.org/glsl/latest/chapters/builtins.html";

/// What the rows say of one name.
#[derive(Default)]
pub struct Entry {
    /// In Markdown.
    pub text: String,
    parameters: String,
}

/// What a built-in function or variable does, in Markdown. It is empty for a name that no row fits.
pub fn documentation(name: &str) -> String {
    if name.starts_with("gl_") { variable(name).text } else { function(name).text }
}

pub fn function(name: &str) -> Entry {
    look_up(FUNCTIONS, name)
}

pub fn variable(name: &str) -> Entry {
    look_up(VARIABLES, name.strip_prefix("gl_").unwrap_or(name))
}

pub fn page_of_function(name: &str) -> String {
    let has_page = PAGES.split_whitespace().any(|page| page == name);
    if has_page { format!("{REFERENCE_PAGES}/{name}.xhtml") } else { FUNCTIONS_CHAPTER.into() }
}

fn look_up(table: &str, name: &str) -> Entry {
    let name = VENDORS.iter().find_map(|vendor| name.strip_suffix(vendor)).unwrap_or(name);
    let rows = table.lines().filter(|line| !line.starts_with('#')).filter_map(|line| {
        let mut cells = line.splitn(3, '|').map(str::trim);
        Some((cells.next()?, cells.next()?, cells.next()?))
    });
    if let Some((_, parameters, text)) = rows.clone().find(|row| row.0.split(' ').any(|known| known == name)) {
        return Entry { text: text.into(), parameters: parameters.into() };
    }
    let mut entry = Entry::default();
    for (patterns, parameters, text) in rows {
        let is_excluded =
            patterns.split(' ').any(|it| it.strip_prefix('!').is_some_and(|it| wildcard(it, name).is_some()));
        if !is_excluded && let Some(part) = patterns.split(' ').find_map(|pattern| wildcard(pattern, name)) {
            entry.text = format!("{} {}", entry.text, text.replace("{}", &as_words(part))).trim().into();
            entry.parameters.extend([" ", parameters]);
        }
    }
    entry
}

/// If a pattern with a `*` matches a name: what its last `*` stands for.
fn wildcard<'a>(pattern: &str, name: &'a str) -> Option<&'a str> {
    let (first, rest) = pattern.split_once('*')?;
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(first)?.strip_suffix(last)?;
    middle.split('*').try_fold(between, |rest, part| Some(rest.split_once(part)?.1))
}

/// `DrawBuffers` gives `draw buffers`. A run of capitals stays as it is.
fn as_words(name: &str) -> String {
    let bytes = name.as_bytes();
    let mut words = String::new();
    for (at, &byte) in bytes.iter().enumerate() {
        let starts_word = byte.is_ascii_uppercase() && bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        let starts_run = byte.is_ascii_uppercase() && at > 0 && bytes[at - 1].is_ascii_lowercase();
        if at > 0 && (starts_word || starts_run) {
            words.push(' ');
        }
        words.push(if starts_word { byte.to_ascii_lowercase() } else { byte }.into());
    }
    words
}

impl Entry {
    /// The names for an overload with `count` parameters, of which the first has the type `first`.
    pub fn parameters(&self, first: &str, count: usize) -> Vec<String> {
        let applies = |condition: &str| match condition.strip_prefix('!') {
            Some(parts) => !parts.split(',').any(|part| first.contains(part)),
            None => first.contains(condition),
        };
        let name = |word: &'_ str| -> Option<String> {
            let (name, condition) = word.split_once('@').unwrap_or((word, ""));
            applies(condition).then(|| name.into())
        };
        let lists: Vec<Vec<String>> =
            self.parameters.split(';').map(|list| list.split_whitespace().filter_map(name).collect()).collect();
        let mut names = lists.iter().find(|list| list.len() == count).or(lists.last()).cloned().unwrap_or_default();
        if names.len() < count
            && let Some(last) = names.pop()
        {
            names.extend((0..count - names.len()).map(|number| format!("{last}{number}")));
        }
        names.truncate(count);
        names
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    /// The words of the tables in a folder of another crate that follow `mark`.
    fn names_in(folder: &str, suffix: &str, mark: &str) -> Vec<String> {
        let paths =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
        let text: String = paths
            .filter(|path| path.extension().unwrap() == suffix)
            .map(|path| std::fs::read_to_string(path).unwrap())
            .collect();
        let word = |rest: &str| rest.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap().into();
        text.split(mark).skip(1).map(word).collect()
    }

    #[test]
    fn every_built_in_has_a_text() {
        let functions = names_in("../glissa-builtins/functions", "def", "\nfn ");
        let variables = names_in("../glissa-language/data", "txt", "gl_");
        assert!(functions.len() > 600 && variables.len() > 400);
        let mut lacking: Vec<_> = functions.iter().filter(|name| function(name).text.is_empty()).collect();
        lacking.extend(variables.iter().filter(|name| variable(name).text.is_empty()));
        assert_eq!(lacking, [""; 0]);
    }

    #[test]
    fn the_parameters_follow_the_name_and_the_sampler() {
        let names = |name, first, count| function(name).parameters(first, count).join(" ");
        assert_eq!(names("atan", "float", 1), "y_over_x");
        assert_eq!(names("texture", "sampler2D", 3), "sampler P bias");
        assert_eq!(names("texture", "samplerCubeArrayShadow", 3), "sampler P compare");
        assert_eq!(names("textureGatherOffset", "sampler2D", 4), "sampler P offset component");
        assert_eq!(names("sparseTextureGradOffsetARB", "sampler2D", 6), "sampler P dPdx dPdy offset texel");
        assert_eq!(names("texelFetch", "sampler2DMS", 3), "sampler P sample");
        assert_eq!(names("imageAtomicCompSwap", "uimage2D", 4), "image P compare data");
        assert_eq!(names("setTensorViewStrideNV", "tensorViewNV", 3), "view stride0 stride1");
        assert_eq!(variable("gl_MaxDrawBuffers").text, "The implementation's limit on draw buffers.");
    }
}
