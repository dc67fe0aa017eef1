//! A fixed amount of something, and who gets it next.
//!
//! Those who hold some and need more come first, since they have to finish before theirs is free.
//! Newcomers follow in order of arrival, and those behind cannot pass with smaller wants. A semaphore
//! would not do: it hands all that is free to the first who waits.

use std::sync::{Mutex, MutexGuard};

use tokio::sync::Notify;

use crate::locking::Locking;

pub(super) struct Stock {
    size: usize,
    level: Mutex<Level>,
    has_changed: Notify,
    line: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct Level {
    taken: usize,
    waiting_newcomers: usize,
    waiting_holders: usize,
    /// What the waiting holders have, which no waiting will set free.
    stuck: usize,
}

/// An amount that goes back when this is dropped, unless it is kept.
pub(super) struct Taken<'a> {
    stock: &'a Stock,
    amount: usize,
}

/// Counts as waiting until it is dropped.
struct Waiter<'a> {
    stock: &'a Stock,
    /// None for a newcomer.
    held: Option<usize>,
}

impl Stock {
    pub fn new(size: usize) -> Self {
        Self { size, level: Mutex::default(), has_changed: Notify::new(), line: Default::default() }
    }

    pub fn try_take(&self, amount: usize) -> Option<Taken<'_>> {
        self.take_if(amount, |level| !level.has_waiters())
    }

    pub fn try_take_more(&self, amount: usize) -> Option<Taken<'_>> {
        self.take_if(amount, |_| true)
    }

    pub async fn take(&self, amount: usize) -> Taken<'_> {
        self.level().waiting_newcomers += 1;
        let _waiter = Waiter { stock: self, held: None };
        let _head = self.line.lock().await;
        self.take_when(amount, |level| level.waiting_holders == 0).await
    }

    /// None if the holders would wait for each other for ever. This one must then give way.
    pub async fn take_more(&self, amount: usize, held: usize) -> Option<Taken<'_>> {
        {
            let mut level = self.level();
            if level.stuck + held + amount > self.size {
                return None;
            }
            level.waiting_holders += 1;
            level.stuck += held;
        }
        let _waiter = Waiter { stock: self, held: Some(held) };
        Some(self.take_when(amount, |_| true).await)
    }

    pub fn give_back(&self, amount: usize) {
        self.change(|level| level.taken -= amount);
    }

    fn level(&self) -> MutexGuard<'_, Level> {
        self.level.locked()
    }

    fn change(&self, change: impl FnOnce(&mut Level)) {
        let mut level = self.level();
        change(&mut level);
        if level.has_waiters() {
            self.has_changed.notify_waiters();
        }
    }

    fn take_if(&self, amount: usize, is_its_turn: fn(&Level) -> bool) -> Option<Taken<'_>> {
        let mut level = self.level();
        if amount > self.size - level.taken || !is_its_turn(&level) {
            return None;
        }
        level.taken += amount;
        Some(Taken { stock: self, amount })
    }

    async fn take_when(&self, amount: usize, is_its_turn: fn(&Level) -> bool) -> Taken<'_> {
        loop {
            // Made before the look, so that no change after it is missed.
            let next_change = self.has_changed.notified();
            if let Some(taken) = self.take_if(amount, is_its_turn) {
                return taken;
            }
            next_change.await;
        }
    }
}

impl Level {
    fn has_waiters(&self) -> bool {
        self.waiting_newcomers + self.waiting_holders > 0
    }
}

impl Taken<'_> {
    /// Gives the amount, which the caller has to give back.
    pub fn keep(self) -> usize {
        std::mem::ManuallyDrop::new(self).amount
    }
}

impl Drop for Taken<'_> {
    fn drop(&mut self) {
        self.stock.give_back(self.amount);
    }
}

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        self.stock.change(|level| match self.held {
            None => level.waiting_newcomers -= 1,
            Some(held) => {
                level.waiting_holders -= 1;
                level.stuck -= held;
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;

    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn holders_come_before_newcomers_and_never_wait_for_each_other() {
        let stock = Stock::new(10);
        let (first, second) = (stock.try_take(4).unwrap(), stock.try_take(4).unwrap());
        let mut newcomer = pin!(stock.take(3));
        assert!(newcomer.as_mut().now_or_never().is_none());
        assert!(stock.try_take(1).is_none());
        assert!(stock.try_take_more(2).is_some());

        let mut growing = pin!(stock.take_more(5, 4));
        assert!(growing.as_mut().now_or_never().is_none());
        assert!(stock.take_more(3, 4).now_or_never().unwrap().is_none());
        drop(second);
        assert!(newcomer.as_mut().now_or_never().is_none());
        drop((growing.now_or_never().unwrap().unwrap(), first));
        assert_eq!(newcomer.now_or_never().unwrap().keep(), 3);
        assert_eq!(stock.level().taken, 3);
    }
}
