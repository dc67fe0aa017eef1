//! The known name that a wrong one is most like.

/// No built-in name is this long, and the comparison takes time for each character.
const COMPARED_CHARACTERS: usize = 64;

/// Case counts for nothing. Of names that are equally near, the first in the alphabet wins.
pub fn nearest<'a>(wrong: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let wrong: String =
        wrong.chars().take(COMPARED_CHARACTERS).map(|c| c.to_ascii_lowercase()).collect();
    known.min_by_key(|&name| (strsim::osa_distance(&name.to_ascii_lowercase(), &wrong), name))
}
