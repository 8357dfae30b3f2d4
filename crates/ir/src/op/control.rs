//! Structured control flow.

use super::Rule::{Own, Variadic};

family! {
    /// The four constructs, where each `...` is a region:
    ///
    /// ```text
    /// block ... end
    /// if ... else ... end
    /// loop ... continuing ... end
    /// switch (case ...)+ end
    /// ```
    ///
    /// A region ends with its only terminator. A jump names a construct by its opening instruction, and its
    /// other operands become the `param` instructions at the place it goes to.
    Control {
        /// Receives a function's argument or a jump's operand. Stands at the start of a function, or after
        /// `loop`, `continuing`, `case` or `end`.
        Param "param" Own(0, 0), PURE;
        Block "block" Own(0, 0), WRITES;
        /// `condition`
        If "if" Own(1, 1), WRITES;
        Else "else" Own(0, 0), WRITES;
        /// `values...`, for the parameters in the first round.
        Loop "loop" Variadic(0), WRITES;
        /// No jump leaves this region but its `repeat`, and it does not see the body's values.
        Continuing "continuing" Own(0, 0), WRITES;
        /// `selector, values...`. Every case has a parameter for each value.
        Switch "switch" Variadic(1), WRITES;
        /// `labels...`: constants of the selector's type. In exactly one case, `Value::NONE` marks the default.
        Case "case" Variadic(1), WRITES;
        /// If no `exit` names the construct, `unreachable` follows.
        End "end" Own(0, 0), WRITES;
        /// `construct, values...`: goes past the `end` of any enclosing construct.
        Exit "exit" Variadic(1), WRITES;
        /// `loop, values...`: goes to the `continuing` of any enclosing loop.
        Continue "continue" Variadic(1), WRITES;
        /// `loop, values...`: ends the continuing region, and starts the next round.
        Repeat "repeat" Variadic(1), WRITES;
        /// `switch, values...`: ends a case, and goes on with the next one.
        Fallthrough "fallthrough" Variadic(1), WRITES;
        /// `value?`
        Return "return" Own(0, 1), WRITES;
        Unreachable "unreachable" Own(0, 0), WRITES;
        /// `function, arguments...`
        Call "call" Variadic(1), ANY;
        /// `index, arguments...`: runs `Module::asm[index]`.
        Asm "asm" Variadic(1), ANY;
        /// `count`: the loop whose body holds this repeats at most so often. The optimiser removes it.
        MaxIterations "max_iterations" Own(1, 1), WRITES;
    }
}

impl Control {
    pub fn is_opener(self) -> bool {
        matches!(self, Control::Block | Control::If | Control::Loop | Control::Switch)
    }

    pub fn is_divider(self) -> bool {
        matches!(self, Control::Else | Control::Continuing | Control::Case)
    }

    /// Whether its first operand is a construct.
    pub fn is_jump(self) -> bool {
        matches!(self, Control::Exit | Control::Continue | Control::Repeat | Control::Fallthrough)
    }

    pub fn is_terminator(self) -> bool {
        self.is_jump() || matches!(self, Control::Return | Control::Unreachable)
    }
}
