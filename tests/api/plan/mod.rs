mod folders;
mod pages;
mod program;
mod uploads;
mod validate;

use crate::harness::{shell, write};
