//! The syntax tree of Bash text; start at [`parse`].
//!
//! The parser descends over bytes with no separate lexer, because what a character means depends
//! on where it stands. It accepts what Bash 5.2 accepts. A line that Bash rejects is read once more
//! with zsh's common forms and extended globs allowed, so those can never change the meaning of a
//! valid line.
//!
//! Nodes borrow their text and live in an arena, so a tree costs about one allocation and nothing
//! to drop. Lists are flat: only real nesting recurses, and that is bounded.

mod compound;
mod condition;
mod cursor;
mod expansion;
mod here_doc;
mod list;
mod simple;
mod unquote;
mod word;

use std::cell::OnceCell;

pub use bumpalo::Bump as Arena;
pub use unquote::decode_escapes;

use crate::{Diagnostic, RedirectOp, Span};

/// Parses `text`, in time and memory that are linear in its length.
pub fn parse<'t>(text: &'t str, origin: Origin, arena: &'t Arena) -> Script<'t> {
    cursor::Parser::new(text, origin, arena).script()
}

/// Where parsed text lies in the source that spans refer to.
#[derive(Clone, Debug)]
pub enum Origin {
    /// It is the source from this byte on.
    At(usize),
    /// It was rewritten from these bytes, which become the span of every node.
    Rewritten(Span),
}

impl Origin {
    /// Where these bytes of the parsed text are in the source.
    #[inline]
    pub fn span(&self, bytes: Span) -> Span {
        match self {
            Self::At(offset) => offset + bytes.start..offset + bytes.end,
            Self::Rewritten(span) => span.clone(),
        }
    }
}

/// Text that a shell reads and runs line by line.
#[derive(Debug)]
pub struct Script<'t> {
    /// Everything before the line that holds `error`, which a shell would still run.
    pub list: List<'t>,
    pub error: Option<Diagnostic>,
    /// Whether some line is valid only with zsh's forms or extended globs.
    pub extended: bool,
}

/// Pipelines in the order written.
pub type List<'t> = &'t [Pipeline<'t>];

/// Statements joined by `|` or `|&`. It has no stage if it is a lone `!` or `time`.
#[derive(Debug)]
pub struct Pipeline<'t> {
    pub stages: &'t [Statement<'t>],
    pub negated: bool,
    pub link: Link,
}

/// What follows a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// `;`, a newline or the end of the list.
    Sequence,
    And,
    Or,
    /// `&`, which applies to the whole chain of `&&` and `||` that it ends.
    Background,
}

/// A simple or compound command with its redirections.
#[derive(Debug)]
pub struct Statement<'t> {
    pub form: Form<'t>,
    pub redirects: &'t [Redirect<'t>],
    /// Takes in a comment that follows directly.
    pub span: Span,
}

/// The kinds of statement.
#[derive(Debug)]
pub enum Form<'t> {
    Simple(Simple<'t>),
    Subshell(List<'t>),
    Group(List<'t>),
    /// The condition of an `else` branch is empty.
    If(&'t [Branch<'t>]),
    While(Branch<'t>),
    Until(Branch<'t>),
    /// `for`, `select`, `foreach` or `repeat`. The header of `for ((…))` is one word.
    For {
        names: &'t [Word<'t>],
        words: &'t [Word<'t>],
        body: List<'t>,
    },
    Case {
        subject: Word<'t>,
        arms: &'t [Arm<'t>],
    },
    /// The operands of `[[ … ]]`.
    Condition(&'t [Word<'t>]),
    /// `(( … ))`, as one word.
    Arithmetic(Word<'t>),
    Function {
        name: &'t str,
        body: &'t Statement<'t>,
    },
    Coprocess {
        name: Option<Word<'t>>,
        body: &'t Statement<'t>,
    },
}

/// A command and its arguments.
#[derive(Debug)]
pub struct Simple<'t> {
    /// Those before the command's name.
    pub assignments: &'t [Assignment<'t>],
    pub words: &'t [Word<'t>],
    /// The `words` of `export` and its like that are assignments, read as such.
    pub declared: &'t [Assignment<'t>],
}

/// A list that runs depending on another.
#[derive(Debug)]
pub struct Branch<'t> {
    pub condition: List<'t>,
    pub body: List<'t>,
}

/// One arm of a `case`.
#[derive(Debug)]
pub struct Arm<'t> {
    pub patterns: &'t [Word<'t>],
    pub body: List<'t>,
}

/// `name=value`, `name+=value` or `name[subscript]=value`.
#[derive(Debug)]
pub struct Assignment<'t> {
    pub name: &'t str,
    pub subscript: Option<Part<'t>>,
    pub append: bool,
    pub value: Word<'t>,
    pub span: Span,
}

/// A redirection.
#[derive(Debug)]
pub struct Redirect<'t> {
    /// -1 for `&>`, and `None` for `{name}>`, where the shell picks one.
    pub fd: Option<i32>,
    pub op: RedirectOp,
    /// A file, a descriptor, a here-string or a here-document's delimiter.
    pub target: Word<'t>,
    /// Filled in once the parser reaches the end of the line.
    body: Option<&'t OnceCell<Word<'t>>>,
}

impl<'t> Redirect<'t> {
    /// The word that is expanded: a here-document's body, or else the target.
    pub fn operand(&self) -> &Word<'t> {
        self.body.and_then(OnceCell::get).unwrap_or(&self.target)
    }
}

/// One word, before any expansion.
#[derive(Clone, Debug)]
pub struct Word<'t> {
    /// As written.
    pub text: &'t str,
    pub parts: &'t [Part<'t>],
    pub span: Span,
}

/// A piece of a word. Text is held without its quotes but with its backslashes; a backslash that
/// joins two lines falls between parts.
#[derive(Clone, Copy, Debug)]
pub enum Part<'t> {
    /// Unquoted text.
    Bare(&'t str),
    /// Text in which nothing is special: `'…'`, or a run of a here-document.
    Verbatim(&'t str),
    /// `$'…'`.
    AnsiC(&'t str),
    /// `"…"`, which holds `Quoted` text and expansions.
    Double(&'t [Part<'t>]),
    /// Text inside double quotes.
    Quoted(&'t str),
    Expansion(&'t Expansion<'t>),
}

/// A piece of a word that the shell works out at run time.
#[derive(Debug)]
pub struct Expansion<'t> {
    /// As written.
    pub text: &'t str,
    pub kind: ExpansionKind<'t>,
}

/// The kinds of expansion. Those that hold parts have every nested expansion, but not all the text.
#[derive(Debug)]
pub enum ExpansionKind<'t> {
    /// `$name` or `${name}`.
    Variable(&'t str),
    /// Any other `${…}`.
    Parameter(&'t [Part<'t>]),
    /// `$((…))`, `$[…]`, `((…))` or a subscript.
    Arithmetic(&'t [Part<'t>]),
    /// `(…)` in an extended glob or a regular expression.
    Pattern(&'t [Part<'t>]),
    /// `(…)` as the value of an assignment.
    Array(&'t [Word<'t>]),
    /// `$(…)`, backticks or `${ …; }`.
    Command(Script<'t>),
    /// `<(…)`, `>(…)` or `=(…)`.
    Process(Script<'t>),
    /// Text that is faulty, but that the shell does not look at until it expands it.
    Unreadable(Diagnostic),
}
