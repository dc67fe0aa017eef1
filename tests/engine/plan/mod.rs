mod actions;
mod alike;
mod comment;
mod outline;
mod page;
mod privilege;
