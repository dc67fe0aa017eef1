//! Something of which all tenants together have so much, and each tenant less.
//!
//! Whoever waits is served in order of arrival, and those behind cannot pass with smaller wants.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tokio::sync::{Semaphore, SemaphorePermit};

pub(super) struct Supply {
    for_each_tenant: usize,
    left: Semaphore,
    /// What one permit stands for.
    unit: usize,
}

/// One tenant's part of a supply.
pub(super) struct Pool {
    supply: Arc<Supply>,
    left: Semaphore,
    held: AtomicUsize,
}

/// An amount that is set aside in the tenant's part, and not yet in the whole supply.
pub(super) struct Claim<'a> {
    pool: &'a Arc<Pool>,
    own: SemaphorePermit<'a>,
    amount: usize,
}

/// An amount that goes back when this is dropped.
pub struct Hold {
    pool: Arc<Pool>,
    amount: usize,
}

impl Supply {
    pub fn new(for_each_tenant: usize, for_all: usize, unit: usize) -> Arc<Self> {
        Arc::new(Self { for_each_tenant, left: Semaphore::new(for_all.div_ceil(unit)), unit })
    }

    pub fn pool(self: &Arc<Self>) -> Arc<Pool> {
        let left = Semaphore::new(self.for_each_tenant.div_ceil(self.unit));
        Arc::new(Pool { supply: self.clone(), left, held: 0.into() })
    }
}

impl Pool {
    fn permits(&self, amount: usize) -> u32 {
        u32::try_from(amount.div_ceil(self.supply.unit)).unwrap_or(u32::MAX)
    }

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
        let own = self.left.acquire_many(self.permits(amount)).await;
        Claim { pool: self, own: own.expect("no pool is ever closed"), amount }
    }
}

impl Claim<'_> {
    /// Waits for other tenants, each of which has at most its own part ahead in the line.
    pub async fn collect(self) -> Hold {
        let Self { pool, own, amount } = self;
        let common = pool.supply.left.acquire_many(pool.permits(amount)).await;
        common.expect("no supply is ever closed").forget();
        own.forget();
        pool.held.fetch_add(amount, Relaxed);
        Hold { pool: pool.clone(), amount }
    }
}

impl Hold {
    pub fn amount(&self) -> usize {
        self.amount
    }

    /// Leaves this one empty.
    pub fn take(&mut self) -> Self {
        Self { pool: self.pool.clone(), amount: std::mem::take(&mut self.amount) }
    }

    /// It never waits: two that hold some and wait for more could wait for each other.
    pub fn try_grow_to(&mut self, amount: usize) -> bool {
        if amount <= self.amount {
            return true;
        }
        let pool = &self.pool;
        let more = pool.permits(amount) - pool.permits(self.amount);
        let Ok(own) = pool.left.try_acquire_many(more) else { return false };
        let Ok(common) = pool.supply.left.try_acquire_many(more) else { return false };
        own.forget();
        common.forget();
        pool.held.fetch_add(amount - self.amount, Relaxed);
        self.amount = amount;
        true
    }

    pub fn shrink_to(&mut self, amount: usize) {
        if amount >= self.amount {
            return;
        }
        let pool = &self.pool;
        let freed = (pool.permits(self.amount) - pool.permits(amount)) as usize;
        pool.held.fetch_sub(self.amount - amount, Relaxed);
        pool.supply.left.add_permits(freed);
        pool.left.add_permits(freed);
        self.amount = amount;
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}
