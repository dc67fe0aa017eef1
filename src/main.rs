//! The `driftgate` program.

use alloc_metrics::MetricAlloc;
use mimalloc::MiMalloc;

#[cfg(panic = "abort")]
compile_error!("a request that is over its budget is stopped by unwinding");

/// It counts what each thread holds, which is what a request's budget goes by.
#[global_allocator]
static ALLOCATOR: MetricAlloc<MiMalloc> = MetricAlloc::new(MiMalloc);

fn main() -> std::process::ExitCode {
    driftgate::run()
}
