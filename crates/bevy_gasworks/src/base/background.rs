//! Slow work that must not hold up a frame.

/// Runs `job` on another thread. Bevy's task pools would not do, since they share the main thread
/// unless it is built with `multi_threaded`. A browser has no other thread, and runs it in place.
pub(crate) async fn in_background<T: Send + 'static>(
    job: impl FnOnce() -> T + Send + 'static,
) -> T {
    cfg_select! {
        target_family = "wasm" => job(),
        _ => blocking::unblock(job).await,
    }
}
