//! Keeps a bug in the compiler from printing. Rust prints a panic before it can be caught, unless the process's
//! panic hook stays silent; so the hook is wrapped in one that passes on every panic but ours.

use std::cell::Cell;
use std::sync::Once;

thread_local! {
    static IS_COMPILING: Cell<bool> = const { Cell::new(false) };
}

struct Restore(bool);

impl Drop for Restore {
    fn drop(&mut self) {
        IS_COMPILING.set(self.0);
    }
}

pub fn silently<T>(work: impl FnOnce() -> T) -> T {
    static WRAPPED: Once = Once::new();
    // A thread that is unwinding may not change the hook.
    if !std::thread::panicking() {
        WRAPPED.call_once(|| {
            let theirs = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                // If a panic aborts, its message is all that will be left.
                if !IS_COMPILING.get() || cfg!(panic = "abort") {
                    theirs(panic)
                }
            }));
        });
    }
    let _restore = Restore(IS_COMPILING.replace(true));
    work()
}
