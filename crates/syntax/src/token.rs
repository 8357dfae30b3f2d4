//! Tokens. Keywords are names: Slang reserves none.

use argotc_base::{Interner, Span, Symbol, named_enum};

named_enum! {
    pub enum Kind {
        Name = "a name",
        Number = "a number",
        String = "a string",
        Char = "a character",
        End = "the end of the file",
        LParen = "(",
        RParen = ")",
        LBracket = "[",
        RBracket = "]",
        LBrace = "{",
        RBrace = "}",
        Semicolon = ";",
        Comma = ",",
        Dot = ".",
        Ellipsis = "...",
        Colon = ":",
        Scope = "::",
        Question = "?",
        Arrow = "->",
        FatArrow = "=>",
        Plus = "+",
        Minus = "-",
        Star = "*",
        Slash = "/",
        Percent = "%",
        Shl = "<<",
        Shr = ">>",
        Amp = "&",
        Pipe = "|",
        Caret = "^",
        Tilde = "~",
        Bang = "!",
        AmpAmp = "&&",
        PipePipe = "||",
        PlusPlus = "++",
        MinusMinus = "--",
        EqEq = "==",
        NotEq = "!=",
        Lt = "<",
        Le = "<=",
        Gt = ">",
        Ge = ">=",
        Assign = "=",
        PlusAssign = "+=",
        MinusAssign = "-=",
        StarAssign = "*=",
        SlashAssign = "/=",
        PercentAssign = "%=",
        ShlAssign = "<<=",
        ShrAssign = ">>=",
        AmpAssign = "&=",
        PipeAssign = "|=",
        CaretAssign = "^=",
        Hash = "#",
        HashHash = "##",
        Dollar = "$",
        DollarDollar = "$$",
        At = "@",
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub starts_line: bool,
    pub after_space: bool,
    /// A macro's name met in its own expansion, which is never replaced.
    pub is_final: bool,
    /// The spelling of a name or literal; empty for punctuation.
    pub text: Symbol,
    pub span: Span,
}

impl Token {
    pub fn new(kind: Kind, text: Symbol, span: Span) -> Token {
        Token { kind, starts_line: false, after_space: false, is_final: false, text, span }
    }

    pub fn spelling(self, names: &Interner) -> &str {
        if self.kind > Kind::End { self.kind.name() } else { &names[self.text] }
    }

    /// For messages.
    pub fn describe(self, names: &Interner) -> String {
        if self.kind == Kind::End { self.kind.name().into() } else { format!("`{}`", self.spelling(names)) }
    }
}
