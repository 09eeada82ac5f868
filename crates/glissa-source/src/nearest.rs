//! Finds the name that a misspelt one was meant to be.

/// The candidate closest to `wanted`, if one is close enough to be a typing mistake. Ties go to the first in
/// alphabetical order, so the answer does not depend on the order of the candidates.
pub fn nearest<'a>(wanted: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 128;
    if wanted.len() > LONGEST {
        return None;
    }
    let allowed = (wanted.len() / 3).min(4);
    let distance = |text: &str| if text.eq_ignore_ascii_case(wanted) { 0 } else { strsim::osa_distance(text, wanted) };
    candidates
        .into_iter()
        .filter(|text| *text != wanted && text.len().abs_diff(wanted.len()) <= allowed)
        .map(|text| (distance(text), text))
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, text)| text)
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn only_close_names_are_offered() {
        assert_eq!(nearest("nromal", ["color", "normal"]), Some("normal"));
        assert_eq!(nearest("UV", ["uv", "UW"]), Some("uv"));
        assert_eq!(nearest("x", ["y"]), None);
    }
}
