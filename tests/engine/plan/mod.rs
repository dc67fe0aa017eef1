mod actions;
mod comment;
