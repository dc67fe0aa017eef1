//! Paths of files.

use super::Syntax;

pub const NO_STEP_UP: Syntax =
    Syntax { test: |text| !steps_up(text), demand: "cannot have `..` as a part" };

pub const PATH_BELOW: Syntax =
    Syntax { test: is_below, demand: "must be a relative path without `..` as a part" };

/// A file that the kubelet writes into a volume, where it keeps names with `..` for itself.
pub const FILE_IN_VOLUME: Syntax = Syntax {
    test: |text| is_below(text) && !text.starts_with(".."),
    demand: "must be a relative path that does not start with `..` or have it as a part",
};

pub const ABSOLUTE_PATH: Syntax =
    Syntax { test: |text| text.starts_with('/'), demand: "must start with `/`" };

fn steps_up(path: &str) -> bool {
    path.split('/').any(|part| part == "..")
}

fn is_below(path: &str) -> bool {
    !path.starts_with('/') && !steps_up(path)
}
