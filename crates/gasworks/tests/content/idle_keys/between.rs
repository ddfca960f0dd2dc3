//! Steps that reach between actors.

use super::{case, check, pressed};

#[test]
fn steps_that_can_change_nothing() {
    check([
        case(
            pressed(&["{ »wait_until = 1 }"]),
            "is a constant",
            &[("= 1", "= 'Power > 1'")],
        ),
        case(
            pressed(&["{ move = 'aim', speed = 5, »duration = 0 }"]),
            "nobody moves",
            &[("= 0", "= 1")],
        ),
    ]);
}
