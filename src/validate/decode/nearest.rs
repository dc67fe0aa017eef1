//! The known name that a wrong one is most like.

/// No built-in name is this long, and the comparison takes time for each character.
const COMPARED_CHARACTERS: usize = 64;

/// So many letters may be wrong in a name of any length.
const SLIPS: usize = 2;

/// The better come first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Slip,
    /// One name is a part of the other, as `backend` is of `defaultBackend`.
    Part,
    Half,
}

/// None if no name is like it. Case counts for nothing, and the first in the alphabet wins a tie.
pub fn nearest<'a>(wrong: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let wrong: String =
        wrong.chars().take(COMPARED_CHARACTERS).map(|c| c.to_ascii_lowercase()).collect();
    let candidates = known.filter_map(|name| {
        let lower = name.to_ascii_lowercase();
        let distance = strsim::osa_distance(&lower, &wrong);
        Some((likeness(&lower, &wrong, distance)?, distance, name))
    });
    candidates.min().map(|(_, _, name)| name)
}

fn likeness(known: &str, wrong: &str, distance: usize) -> Option<Likeness> {
    let is_part = |part: &str, whole: &str| part.len() > SLIPS + 1 && whole.contains(part);
    if distance <= SLIPS {
        Some(Likeness::Slip)
    } else if is_part(known, wrong) || is_part(wrong, known) {
        Some(Likeness::Part)
    } else {
        (distance <= wrong.len() / 2).then_some(Likeness::Half)
    }
}
