//! Works out which literals a text must contain to match a pattern; start at [`needed_by`].
//!
//! While a stretch of the pattern can match only a few strings, we spell them all out. Where that
//! ends, one of those strings is needed, and the next stretch begins. The extractor of
//! `regex-syntax` gives only prefixes or suffixes, and would miss `--force` in `git .* --force .*`.

use regex_syntax::hir::{Class, Hir, HirKind, Look};

use super::{Circuit, END, Gate, LOOKALIKES, MAX_LITERAL_BYTES, START};

/// The most strings that joining two stretches may give.
const MAX_PRODUCT: usize = 48;
/// The most characters of a class that are spelt out.
const MAX_CLASS: usize = 6;

/// Makes the gate that is open if the text contains a literal.
pub(super) type Contains<'a> = &'a dyn Fn(&mut Circuit, &[u8]) -> Gate;

/// A gate that is open for every text in which `pattern` is found.
pub(super) fn needed_by(pattern: &Hir, circuit: &mut Circuit, contains: Contains<'_>) -> Gate {
    let mut reader = Reader { circuit, contains };
    let stretch = reader.read(pattern);
    reader.gate(stretch)
}

/// What is known of the texts that a part of a pattern matches.
enum Stretch {
    /// They are exactly these, but for case.
    Strings(Vec<Vec<u8>>),
    Needs(Gate),
}

struct Reader<'a> {
    circuit: &'a mut Circuit,
    contains: Contains<'a>,
}

impl Reader<'_> {
    fn read(&mut self, hir: &Hir) -> Stretch {
        let just = |bytes: &[u8]| Stretch::Strings(vec![bytes.to_ascii_lowercase()]);
        match hir.kind() {
            HirKind::Literal(literal) => just(&literal.0),
            HirKind::Look(Look::Start) => just(&[START]),
            HirKind::Look(Look::End) => just(&[END]),
            HirKind::Empty | HirKind::Look(_) => just(&[]),
            HirKind::Class(class) => match heads(class) {
                Some(heads) => Stretch::Needs(self.gate(Stretch::Strings(heads))),
                None => spelt(class),
            },
            HirKind::Capture(group) => self.read(&group.sub),
            HirKind::Repetition(repetition) => match (repetition.min, repetition.max) {
                (0, Some(1)) => self.either(&[&Hir::empty(), &repetition.sub]),
                (0, _) => Stretch::Needs(Gate::ALWAYS),
                _ => {
                    let once = self.read(&repetition.sub);
                    Stretch::Needs(self.gate(once))
                }
            },
            HirKind::Concat(parts) => self.in_turn(parts),
            HirKind::Alternation(parts) => self.either(&parts.iter().collect::<Vec<_>>()),
        }
    }

    fn in_turn(&mut self, parts: &[Hir]) -> Stretch {
        let (mut needs, mut run) = (Vec::new(), vec![Vec::new()]);
        for part in parts {
            let next = match self.read(part) {
                Stretch::Strings(tails) if can_join(&run, &tails) => {
                    join(&mut run, &tails);
                    continue;
                }
                Stretch::Strings(strings) => strings,
                Stretch::Needs(gate) => {
                    needs.push(gate);
                    vec![Vec::new()]
                }
            };
            needs.push(self.gate(Stretch::Strings(std::mem::replace(&mut run, next))));
        }
        if needs.is_empty() {
            return Stretch::Strings(run);
        }
        needs.push(self.gate(Stretch::Strings(run)));
        Stretch::Needs(self.circuit.all(needs))
    }

    fn either(&mut self, parts: &[&Hir]) -> Stretch {
        let (mut needs, mut strings) = (Vec::new(), Vec::new());
        for part in parts {
            match self.read(part) {
                Stretch::Strings(more) => strings.extend(more),
                Stretch::Needs(gate) => needs.push(gate),
            }
        }
        if needs.is_empty() {
            return Stretch::Strings(strings);
        }
        needs.push(self.gate(Stretch::Strings(strings)));
        Stretch::Needs(self.circuit.any(needs))
    }

    fn gate(&mut self, stretch: Stretch) -> Gate {
        match stretch {
            Stretch::Needs(gate) => gate,
            Stretch::Strings(strings) => {
                let gate = |string: Vec<u8>| (self.contains)(self.circuit, &anchored_once(&string));
                let gates: Vec<_> = strings.into_iter().map(gate).collect();
                self.circuit.any(gates)
            }
        }
    }
}

fn can_join(heads: &[Vec<u8>], tails: &[Vec<u8>]) -> bool {
    let longest = |strings: &[Vec<u8>]| strings.iter().map(Vec::len).max().unwrap_or(0);
    heads.len() * tails.len() <= MAX_PRODUCT.max(heads.len()).max(tails.len())
        && longest(heads) + longest(tails) <= 2 * MAX_LITERAL_BYTES
}

/// Replaces each head with itself followed by each tail.
fn join(heads: &mut Vec<Vec<u8>>, tails: &[Vec<u8>]) {
    if let [tail] = tails {
        for head in heads {
            head.extend_from_slice(tail);
        }
    } else {
        let rows = heads.iter().map(|head| tails.iter().map(|tail| [&head[..], tail].concat()));
        *heads = rows.flatten().collect();
    }
}

/// The first three bytes of each character, if the class has many of four bytes that share a few.
fn heads(class: &Class) -> Option<Vec<Vec<u8>>> {
    let Class::Unicode(class) = class else { return None };
    let (mut heads, mut count) = (Vec::new(), 0);
    for char in class.iter().flat_map(|range| range.start()..=range.end()) {
        let mut bytes = [0; 4];
        if char.encode_utf8(&mut bytes).len() < bytes.len() || heads.len() > MAX_CLASS {
            return None;
        }
        heads.push(bytes[..3].to_vec());
        heads.dedup();
        count += 1;
    }
    (count > MAX_CLASS).then_some(heads)
}

fn spelt(class: &Class) -> Stretch {
    let Class::Unicode(class) = class else { return Stretch::Needs(Gate::ALWAYS) };
    let chars = class.iter().flat_map(|range| range.start()..=range.end());
    let mut strings = Vec::new();
    for char in chars {
        let char = LOOKALIKES.iter().find(|(it, _)| *it == char).map_or(char, |(_, ascii)| *ascii);
        let string = char.to_ascii_lowercase().to_string().into_bytes();
        if !strings.contains(&string) {
            strings.push(string);
        }
        if strings.len() > MAX_CLASS {
            return Stretch::Needs(Gate::ALWAYS);
        }
    }
    Stretch::Strings(strings)
}

/// A pattern may repeat an anchor, as in `^(^|/)a`.
fn anchored_once(string: &[u8]) -> Vec<u8> {
    let is_kept = |&(at, byte): &(usize, &u8)| match *byte {
        START => at == 0,
        END => at + 1 == string.len(),
        _ => true,
    };
    string.iter().enumerate().filter(is_kept).map(|(_, byte)| *byte).collect()
}
