mod actions;
mod comment;
mod outline;
mod page;
mod privilege;
