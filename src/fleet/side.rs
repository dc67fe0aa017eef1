//! The sides of a change, and values that are held once for each.

use std::ops::{Index, IndexMut};

use strum::{EnumString, IntoStaticStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Side {
    /// The manifests that are deployed now.
    Running,
    /// The manifests that are to be deployed.
    Desired,
    /// What the clusters hold.
    Live,
}

impl Side {
    pub const ALL: [Self; 3] = [Self::Running, Self::Desired, Self::Live];

    /// As a request spells it.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct BySide<T> {
    pub running: T,
    pub desired: T,
    pub live: T,
}

impl<T> BySide<T> {
    pub fn from_fn(mut make: impl FnMut(Side) -> T) -> Self {
        Self { running: make(Side::Running), desired: make(Side::Desired), live: make(Side::Live) }
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        [&self.running, &self.desired, &self.live].into_iter()
    }
}

impl<T> Index<Side> for BySide<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        match side {
            Side::Running => &self.running,
            Side::Desired => &self.desired,
            Side::Live => &self.live,
        }
    }
}

impl<T> IndexMut<Side> for BySide<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        match side {
            Side::Running => &mut self.running,
            Side::Desired => &mut self.desired,
            Side::Live => &mut self.live,
        }
    }
}

/// One value for each of the two sides that are manifests.
#[derive(Clone, Copy, Debug, Default)]
pub struct Compared<T> {
    pub running: T,
    pub desired: T,
}

impl<T> Compared<T> {
    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Compared<U> {
        Compared { running: convert(self.running), desired: convert(self.desired) }
    }
}
