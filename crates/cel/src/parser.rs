//! Reads CEL's grammar by precedence climbing; start at [`parse`].
//!
//! Depth is bounded twice: on the way down, for the parser's own stack, and as each node is made,
//! since a chain such as `a.b.c` grows the tree without recursing. An operator borrowed from another
//! language is reported and read as what it meant. After any other syntax error the rest could
//! only be guessed at, so reading stops.

use picket_event::LIMITS;
use picket_expr::{Arena, Diagnostic, Function, Span};

use crate::lexer::{Token, TokenKind, token_at};
use crate::report::{Report, cited};
use crate::slips;
use crate::syntax::{Name, Node, NodeKind};

/// Words that CEL keeps for the languages that embed it. They may still follow a dot.
const RESERVED: &[&str] = &[
    "as",
    "break",
    "const",
    "continue",
    "else",
    "for",
    "function",
    "if",
    "import",
    "let",
    "loop",
    "namespace",
    "package",
    "return",
    "var",
    "void",
    "while",
];

const MINUS: TokenKind = TokenKind::Binary(Function::Subtract);

type Parsed<T = ()> = Result<T, Box<Diagnostic>>;

/// The tree of `source`, or the error that stopped the reading. Other errors go to `report`.
pub(crate) fn parse<'s>(
    source: &'s str,
    arena: &'s Arena,
    report: &mut Report,
) -> Parsed<Node<'s>> {
    let token = token_at(source, 0);
    let stack = Vec::with_capacity(16);
    let mut parser = Parser { source, arena, report, token, last: 0..0, stack, depth: 0 };
    parser.expression()?;
    match parser.token.kind {
        TokenKind::End => Ok(parser.stack.swap_remove(0)),
        _ => parser.unexpected("an operator"),
    }
}

pub(crate) fn too_deep(span: Span) -> Diagnostic {
    let message = format!("the expression is over {} levels deep", LIMITS.expression_nesting);
    let help = "only chains of `&&` and `||` may be of any length";
    Diagnostic::error("too-deep", message, span).label("the limit is passed here").help(help)
}

/// Each rule of the grammar leaves one more node on `stack`.
struct Parser<'s, 'r> {
    source: &'s str,
    arena: &'s Arena,
    report: &'r mut Report,
    /// The next token, not yet taken.
    token: Token,
    /// The last token that was taken.
    last: Span,
    /// The nodes that have no parent yet.
    stack: Vec<Node<'s>>,
    depth: usize,
}

/// Where a node begins: its first byte, and the place of its first part on the stack.
#[derive(Clone, Copy)]
struct Start {
    byte: usize,
    part: usize,
}

impl<'s> Parser<'s, '_> {
    fn expression(&mut self) -> Parsed {
        self.nested(Self::conditional)
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        if self.depth == LIMITS.expression_nesting {
            return Err(too_deep(self.last.clone()).into());
        }
        self.depth += 1;
        read(self)?;
        self.depth -= 1;
        Ok(())
    }

    fn conditional(&mut self) -> Parsed {
        let start = self.start();
        self.binary(0)?;
        if !self.eat(b'?') {
            return Ok(());
        }
        self.expression()?;
        self.expect(b':')?;
        self.expression()?;
        self.finish(NodeKind::If, start)
    }

    /// Operands joined by operators that bind tighter than `floor`.
    fn binary(&mut self, floor: u8) -> Parsed {
        let start = self.start();
        self.unary()?;
        while let Some((kind, precedence)) = self.operator().filter(|(_, binds)| *binds > floor) {
            self.advance();
            self.nested(|parser| parser.binary(precedence))?;
            // A chain of `&&` or of `||` is one node.
            let is_logical = matches!(kind, NodeKind::And | NodeKind::Or);
            if !is_logical || self.operator().is_none_or(|(next, _)| next != kind) {
                self.finish(kind, start)?;
            }
        }
        Ok(())
    }

    /// The next token as a binary operator, and how tightly that binds.
    fn operator(&mut self) -> Option<(NodeKind<'s>, u8)> {
        use Function as F;
        if matches!(self.token.kind, TokenKind::Word | TokenKind::Stray) {
            let meant = slips::operator(self.text())?;
            self.report_slip(meant);
            self.token.kind = token_at(meant, 0).kind;
        }
        Some(match self.token.kind {
            TokenKind::Or => (NodeKind::Or, 1),
            TokenKind::And => (NodeKind::And, 2),
            TokenKind::Binary(it @ (F::Add | F::Subtract)) => (NodeKind::Operator(it), 4),
            TokenKind::Binary(it @ (F::Multiply | F::Divide | F::Remainder)) => {
                (NodeKind::Operator(it), 5)
            }
            TokenKind::Binary(relation) => (NodeKind::Operator(relation), 3),
            _ => return None,
        })
    }

    fn unary(&mut self) -> Parsed {
        let start = self.start();
        let kind = match self.token.kind {
            TokenKind::Mark(b'!') => NodeKind::Not,
            MINUS if self.peek() != TokenKind::Number => NodeKind::Operator(Function::Negate),
            TokenKind::Word if self.text() == "not" && self.peek() == TokenKind::Word => {
                return self.spelt_not(start);
            }
            _ => return self.postfix(start),
        };
        self.advance();
        self.nested(Self::unary)?;
        self.finish(kind, start)
    }

    /// `not a == b`, which in the languages that have it takes in the whole comparison.
    fn spelt_not(&mut self, start: Start) -> Parsed {
        self.report_slip("!(…)");
        self.advance();
        self.nested(|parser| parser.binary(2))?;
        self.finish(NodeKind::Not, start)
    }

    /// A value and the selections, method calls and indexes after it.
    fn postfix(&mut self, start: Start) -> Parsed {
        self.primary(start)?;
        loop {
            let kind = if self.eat(b'.') {
                self.member()?
            } else if self.eat(b'[') {
                self.enclosed(b']')?;
                NodeKind::Operator(Function::Index)
            } else {
                return Ok(());
            };
            self.finish(kind, start)?;
        }
    }

    /// What follows a dot.
    fn member(&mut self) -> Parsed<NodeKind<'s>> {
        if self.token.kind == TokenKind::Backticked {
            let Span { start, end } = self.advance();
            let text = &self.source[start + 1..end - 1];
            return Ok(NodeKind::Select(Name { text, start: start + 1 }));
        }
        let name = self.name()?;
        if self.eat(b'(') {
            return self.items(b')').map(|()| NodeKind::Method(name));
        }
        Ok(NodeKind::Select(name))
    }

    fn primary(&mut self, start: Start) -> Parsed {
        let kind = if let Some(literal) = self.literal() {
            literal
        } else if self.eat(b'(') {
            return self.enclosed(b')');
        } else if self.eat(b'[') {
            self.items(b']').map(|()| NodeKind::List)?
        } else if self.eat(b'{') {
            self.items(b'}').map(|()| NodeKind::Map)?
        } else {
            self.name_or_call()?
        };
        self.finish(kind, start)
    }

    fn literal(&mut self) -> Option<NodeKind<'s>> {
        let kind = match (self.token.kind, self.text()) {
            (TokenKind::Quoted, _) => NodeKind::Quoted,
            (TokenKind::Word, "null") => NodeKind::Null,
            (TokenKind::Word, word @ ("true" | "false")) => NodeKind::Bool(word == "true"),
            (TokenKind::Number, token) => NodeKind::Number { token, is_negative: false },
            // `unary` has taken every minus that no number follows.
            (MINUS, _) => {
                self.advance();
                NodeKind::Number { token: self.text(), is_negative: true }
            }
            _ => return None,
        };
        self.advance();
        Some(kind)
    }

    fn name_or_call(&mut self) -> Parsed<NodeKind<'s>> {
        let is_root = self.eat(b'.');
        if !is_root && self.token.kind != TokenKind::Word {
            return self.unexpected("a value");
        }
        let name = self.name()?;
        if RESERVED.contains(&name.text) {
            return Err(reserved(name).into());
        }
        if self.eat(b'(') {
            return self.items(b')').map(|()| NodeKind::Call(name));
        }
        Ok(if is_root { NodeKind::RootName(name) } else { NodeKind::Name(name) })
    }

    fn name(&mut self) -> Parsed<Name<'s>> {
        let text = self.text();
        if self.token.kind != TokenKind::Word || matches!(text, "true" | "false" | "null") {
            return self.unexpected("a name");
        }
        Ok(Name { text, start: self.advance().start })
    }

    /// One expression after an opening bracket, and the `closer`.
    fn enclosed(&mut self, closer: u8) -> Parsed {
        let opener = self.last.clone();
        self.expression()?;
        self.close(opener, closer, "an operator")
    }

    /// Any number of items or entries after an opening bracket, and the `closer`.
    fn items(&mut self, closer: u8) -> Parsed {
        let opener = self.last.clone();
        // CEL's grammar allows the trailing comma even after nothing, as in `[,]`.
        let mut has_more = !self.eat(b',');
        while has_more && self.token.kind != TokenKind::Mark(closer) {
            self.expression()?;
            if closer == b'}' {
                self.expect(b':')?;
                self.expression()?;
            }
            has_more = self.eat(b',');
        }
        self.close(opener, closer, "`,`")
    }

    /// Takes `closer`. `other` is what else could have come next.
    fn close(&mut self, opener: Span, closer: u8, other: &str) -> Parsed {
        if self.eat(closer) {
            return Ok(());
        }
        let closer = char::from(closer);
        if self.token.kind != TokenKind::End {
            return self.unexpected(&format!("{other} or `{closer}`"));
        }
        let message = format!("this `{}` is never closed", &self.source[opener.clone()]);
        Err(Diagnostic::error("syntax", message, opener)
            .label(format!("needs a `{closer}`"))
            .into())
    }

    fn start(&self) -> Start {
        Start { byte: self.token.span.start, part: self.stack.len() }
    }

    /// Makes one node of all that has been read since `start`.
    fn finish(&mut self, kind: NodeKind<'s>, start: Start) -> Parsed {
        let parts = self.arena.alloc_slice_fill_iter(self.stack.drain(start.part..));
        let height = 1 + parts.iter().map(|part| part.height).max().unwrap_or(0);
        if height > LIMITS.expression_nesting {
            return Err(too_deep(self.last.clone()).into());
        }
        self.stack.push(Node { kind, span: start.byte..self.last.end, parts, height });
        Ok(())
    }

    fn text(&self) -> &'s str {
        &self.source[self.token.span.clone()]
    }

    /// The token after the next.
    fn peek(&self) -> TokenKind {
        token_at(self.source, self.token.span.end).kind
    }

    fn advance(&mut self) -> Span {
        self.last = self.token.span.clone();
        self.token = token_at(self.source, self.last.end);
        self.last.clone()
    }

    fn eat(&mut self, mark: u8) -> bool {
        let is_next = self.token.kind == TokenKind::Mark(mark);
        if is_next {
            self.advance();
        }
        is_next
    }

    fn expect(&mut self, mark: u8) -> Parsed {
        if self.eat(mark) { Ok(()) } else { self.unexpected(&format!("`{}`", mark as char)) }
    }

    fn report_slip(&mut self, meant: &str) {
        let message = format!("{} is not an operator", cited(self.text()));
        let error = Diagnostic::error("unknown-operator", message, self.token.span.clone());
        self.report.add(error.label("CEL spells it another way").help(format!("write `{meant}`")));
    }

    fn unexpected<T>(&self, expected: &str) -> Parsed<T> {
        let (text, span) = (self.text(), self.token.span.clone());
        let error = |message: String, span| Diagnostic::error("syntax", message, span);
        let error = match self.token.kind {
            TokenKind::End if self.last.is_empty() => {
                error("the expression is empty".into(), 0..self.source.len())
            }
            TokenKind::End => error("the expression ends too soon".into(), self.last.clone())
                .label(format!("expected {expected} after this")),
            TokenKind::Unclosed => error("this string is never closed".into(), span)
                .label("it starts here")
                .help("`\\\"` does not end a string, and only triple quotes span lines"),
            kind => {
                let found = match text.chars().next() {
                    // It may be invisible, or look like another.
                    Some(char) if !char.is_ascii() => {
                        format!("{} (U+{:04X})", cited(text), u32::from(char))
                    }
                    _ => cited(text),
                };
                let error = error(format!("unexpected {found}"), span);
                let help = slips::token(kind, text).map(Into::into);
                Diagnostic { help, ..error.label(format!("expected {expected}")) }
            }
        };
        Err(error.into())
    }
}

fn reserved(name: Name<'_>) -> Diagnostic {
    let help = match name.text {
        "if" | "else" => "a choice is written `condition ? a : b`",
        "let" | "var" | "const" => "a value is named with `cel.bind(name, value, expression)`",
        _ => "choose another name",
    };
    Diagnostic::error("reserved-word", format!("`{}` is a reserved word", name.text), name.span())
        .label("cannot be a name")
        .help(help)
}
