//! Gives up on a database that does not answer.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;
use std::time::Duration;

use tokio::time::{Instant, sleep};

/// Waits for `work` for at most `limit`, not counting the time in which `work` itself computes.
///
/// Otherwise a large state on a slow processor would pass for an outage, on every try.
pub(super) async fn wait_at_most<T>(limit: Duration, work: impl Future<Output = T>) -> Option<T> {
    let (mut work, mut alarm) = (pin!(work), pin!(sleep(limit)));
    poll_fn(|context| {
        let computing_since = Instant::now();
        if let Poll::Ready(value) = work.as_mut().poll(context) {
            return Poll::Ready(Some(value));
        }
        let deadline = alarm.deadline() + computing_since.elapsed();
        if deadline <= Instant::now() {
            return Poll::Ready(None);
        }
        alarm.as_mut().reset(deadline);
        alarm.as_mut().poll(context).map(|()| None)
    })
    .await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn computing_does_not_count_as_waiting() {
        let limit = Duration::from_secs(1);
        let work = async {
            std::thread::sleep(2 * limit);
            sleep(Duration::from_millis(10)).await;
        };
        assert_eq!(wait_at_most(limit, work).await, Some(()));
    }

    #[tokio::test]
    async fn silence_is_given_up_on() {
        let silence = std::future::pending::<()>();
        assert_eq!(wait_at_most(Duration::from_millis(10), silence).await, None);
    }
}
