//! Something of which all tenants together have so much, and each tenant less.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::stock::{Stock, Taken};

pub(super) struct Supply {
    for_each_tenant: usize,
    common: Stock,
}

/// One tenant's part of a supply.
pub(super) struct Pool {
    supply: Arc<Supply>,
    own: Stock,
    /// Without what is only claimed.
    held: AtomicUsize,
}

/// An amount that is set aside in the tenant's part, and not yet in the whole supply.
pub(super) struct Claim<'a> {
    pool: &'a Arc<Pool>,
    own: Taken<'a>,
    amount: usize,
}

/// An amount that goes back when this is dropped.
pub struct Hold {
    pool: Arc<Pool>,
    amount: usize,
}

impl Supply {
    pub fn new(for_each_tenant: usize, for_all: usize) -> Arc<Self> {
        Arc::new(Self { for_each_tenant, common: Stock::new(for_all) })
    }

    pub fn pool(self: &Arc<Self>) -> Arc<Pool> {
        let own = Stock::new(self.for_each_tenant);
        Arc::new(Pool { supply: self.clone(), own, held: 0.into() })
    }
}

impl Pool {
    pub fn held(&self) -> usize {
        self.held.load(Relaxed)
    }

    pub fn nothing(self: &Arc<Self>) -> Hold {
        Hold { pool: self.clone(), amount: 0 }
    }

    pub fn try_take(self: &Arc<Self>, amount: usize) -> Option<Hold> {
        let mut hold = self.nothing();
        hold.try_grow_to(amount).then_some(hold)
    }

    /// Waits for the tenant's own requests only.
    pub async fn claim(self: &Arc<Self>, amount: usize) -> Claim<'_> {
        Claim { pool: self, own: self.own.take(amount).await, amount }
    }

    /// Gives the amount, for a [`Hold`] to give back.
    fn keep(&self, own: Taken, common: Taken) -> usize {
        common.keep();
        let amount = own.keep();
        self.held.fetch_add(amount, Relaxed);
        amount
    }
}

impl Claim<'_> {
    /// Waits for other tenants, each of which has at most its own part ahead in the line.
    pub async fn collect(self) -> Hold {
        let Self { pool, own, amount } = self;
        let common = pool.supply.common.take(amount).await;
        Hold { pool: pool.clone(), amount: pool.keep(own, common) }
    }
}

impl Hold {
    pub fn amount(&self) -> usize {
        self.amount
    }

    pub(super) fn is_from(&self, pool: &Arc<Pool>) -> bool {
        Arc::ptr_eq(&self.pool, pool)
    }

    /// Leaves this one empty.
    pub fn take(&mut self) -> Self {
        Self { pool: self.pool.clone(), amount: std::mem::take(&mut self.amount) }
    }

    pub fn try_grow_to(&mut self, amount: usize) -> bool {
        if amount <= self.amount {
            return true;
        }
        let (pool, more) = (&self.pool, amount - self.amount);
        let take = if self.amount == 0 { Stock::try_take } else { Stock::try_take_more };
        let Some(own) = take(&pool.own, more) else { return false };
        let Some(common) = take(&pool.supply.common, more) else { return false };
        self.amount += pool.keep(own, common);
        true
    }

    /// False if waiting would not help.
    pub(super) async fn grow_to(&mut self, amount: usize) -> bool {
        let (pool, held, more) = (&self.pool, self.amount, amount.saturating_sub(self.amount));
        let Some(own) = pool.own.take_more(more, held).await else { return false };
        let Some(common) = pool.supply.common.take_more(more, held).await else { return false };
        self.amount += pool.keep(own, common);
        true
    }

    pub fn shrink_to(&mut self, amount: usize) {
        if amount >= self.amount {
            return;
        }
        let freed = std::mem::replace(&mut self.amount, amount) - amount;
        self.pool.held.fetch_sub(freed, Relaxed);
        self.pool.supply.common.give_back(freed);
        self.pool.own.give_back(freed);
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}
