//! Finds the few conditions that an event could meet, without evaluating any; start at [`Sieve`].
//!
//! Most conditions cannot hold unless some text contains some literal. [`need`] works out which, as
//! a circuit of AND and OR gates over the literals. One pass over the event's texts finds the
//! literals, and each opens the gates above it, so cost follows what is found and not what is loaded.
//!
//! Literals are filed in a hash table under three of their bytes. An Aho-Corasick automaton would
//! search about as fast, but takes a hook longer to build or load than everything else it does.
//!
//! The filter may let too much through, but never too little: it ignores ASCII case, and it steps
//! aside for whatever it cannot speak for.

mod circuit;
mod domain;
mod literals;
pub(crate) mod need;

use std::borrow::Cow;

use memchr::memmem;
use rkyv::{Archive, Serialize};

pub(crate) use self::circuit::{Circuit, Gate};
pub(crate) use self::domain::Domain;
use crate::Facts;
use crate::pool::{Number, Run, index};

/// Stand before and after every text, so that a literal can be anchored. Neither occurs in UTF-8.
const START: u8 = 0xFE;
const END: u8 = 0xFF;
/// How many bytes a literal is filed under, and so the least that it may have.
const GRAM_BYTES: usize = 3;
const GRAM_MASK: u32 = (1 << (8 * GRAM_BYTES)) - 1;
/// Any part of a needed literal is needed too, and more than this would hardly be rarer.
const MAX_LITERAL_BYTES: usize = 32;
/// The only letters beyond ASCII that a caseless pattern takes for ASCII ones. The filter does so
/// too, in literals and in texts.
const LOOKALIKES: [(char, char); 2] = [('\u{212A}', 'k'), ('\u{17F}', 's')];

/// The stored circuit and its table of literals.
#[derive(Debug, Archive, Serialize)]
#[rkyv(derive(Debug))]
pub(crate) struct Filter {
    /// For each gate, how many of its inputs must be open.
    thresholds: Vec<u8>,
    /// For each gate, where its entries start in `outputs`; then the end.
    output_starts: Vec<u32>,
    /// The gates that a gate feeds. A number past the last gate stands for a condition.
    outputs: Vec<u32>,
    /// A bit for each slot of the table, which is set if a literal is filed there.
    slots: Vec<u64>,
    /// For each byte of `slots`, where its entries start in `literals`; then the end.
    literal_starts: Vec<u32>,
    literals: Vec<Literal>,
    literal_bytes: Vec<u8>,
}

#[derive(Clone, Debug, Archive, Serialize)]
#[rkyv(derive(Debug))]
struct Literal {
    gate: u32,
    /// The bytes that it is filed under and the one before them, if it has that, [`folded`].
    gram: u32,
    /// Without [`START`] and [`END`].
    bytes: Run,
    domain: u8,
    /// How far the last of the bytes that it is filed under is from its first byte of text.
    lead: u8,
    at_start: bool,
    at_end: bool,
}

/// Which gates one event opens. It can be used again, with any filter.
#[derive(Debug, Default)]
pub(crate) struct Sieve {
    open_inputs: Vec<u8>,
    touched: Vec<u32>,
    pending: Vec<u32>,
    /// The conditions whose gates are open, in no order.
    pub(crate) conditions: Vec<u32>,
    /// The filter has stepped aside: every gate counts as open.
    pub(crate) is_aside: bool,
}

impl Sieve {
    /// Forgets the last event, and searches this one's texts in the `domains`.
    pub(crate) fn sift(&mut self, filter: &ArchivedFilter, domains: u128, facts: &Facts<'_>) {
        for gate in self.touched.drain(..) {
            self.open_inputs[gate as usize] = 0;
        }
        self.open_inputs.resize(self.open_inputs.len().max(filter.thresholds.len()), 0);
        self.conditions.clear();
        self.is_aside = false;
        for (domain, number) in Domain::all_in(domains) {
            // Reading a cut body is an error, which has to come to light.
            self.is_aside |= match domain {
                Domain::Field(field) => facts.event.is_incomplete(field),
                Domain::Aspect(aspect) => facts.aspect(aspect).is_err(),
                _ => false,
            };
            domain.for_each_text(facts, |text| self.search(filter, number, text));
        }
    }

    #[inline]
    pub(crate) fn is_open(&self, filter: &ArchivedFilter, gate: Number) -> bool {
        let gate = gate.to_native() as usize;
        self.is_aside || self.open_inputs[gate] >= filter.thresholds[gate]
    }

    fn search(&mut self, filter: &ArchivedFilter, domain: u8, text: &str) {
        if text.is_empty() {
            return;
        }
        let (slots, text) = (filter.slots.as_slice(), &*without_lookalikes(text.as_bytes()));
        let mut gram = u32::from(START);
        let mut step = |at: usize, byte: u8| {
            gram = gram << 8 | u32::from(byte);
            let slot = slot(gram, domain, slots.len());
            if slots[slot / 64] & (1 << (slot % 64)) != 0 {
                self.confirm(filter, (slot / 8, folded(gram)), domain, text, at);
            }
        };
        text.iter().enumerate().for_each(|(at, byte)| step(at, *byte));
        step(text.len(), END);
    }

    /// Opens the gate of each literal in the bucket that stands at this place.
    #[inline(never)]
    fn confirm(
        &mut self,
        filter: &ArchivedFilter,
        (bucket, gram): (usize, u32),
        domain: u8,
        text: &[u8],
        at: usize,
    ) {
        for literal in entries(&filter.literal_starts, &filter.literals, bucket) {
            // Most are ruled out here, without a look at their bytes.
            let own = literal.gram.to_native();
            if gram != own && gram & GRAM_MASK != own {
                continue;
            }
            let Some(start) = at.checked_sub(literal.lead.into()) else { continue };
            let bytes = &filter.literal_bytes[literal.bytes.range()];
            let end = start + bytes.len();
            if literal.domain == domain
                && (start == 0 || !literal.at_start)
                && (end == text.len() || !literal.at_end)
                && text.get(start..end).is_some_and(|found| is_same(found, bytes))
            {
                self.signal(filter, literal.gate.to_native());
            }
        }
    }

    /// Counts one more open input of the gate, and passes on what that opens.
    fn signal(&mut self, filter: &ArchivedFilter, gate: u32) {
        self.pending.push(gate);
        while let Some(gate) = self.pending.pop() {
            let Some(&threshold) = filter.thresholds.get(gate as usize) else {
                self.conditions.push(gate - index(filter.thresholds.len()));
                continue;
            };
            let open_inputs = &mut self.open_inputs[gate as usize];
            if *open_inputs == threshold {
                continue;
            }
            if *open_inputs == 0 {
                self.touched.push(gate);
            }
            *open_inputs += 1;
            if *open_inputs == threshold {
                let outputs = entries(&filter.output_starts, &filter.outputs, gate as usize);
                self.pending.extend(outputs.iter().map(|output| output.to_native()));
            }
        }
    }
}

/// Whether they differ only in case. Most that differ do so at one end.
fn is_same(found: &[u8], literal: &[u8]) -> bool {
    let ends = |bytes: &[u8]| [bytes.first(), bytes.last()].map(|end| end.map(|it| it | 0x20));
    ends(found) == ends(literal) && found.eq_ignore_ascii_case(literal)
}

/// Four bytes, alike in either case. None of them is then zero.
fn folded(gram: u32) -> u32 {
    gram | 0x2020_2020
}

fn without_lookalikes(bytes: &[u8]) -> Cow<'_, [u8]> {
    let mut plain = Cow::Borrowed(bytes);
    if bytes.is_ascii() {
        return plain;
    }
    for (lookalike, letter) in LOOKALIKES {
        let mut spelling = [0; 4];
        let spelling = lookalike.encode_utf8(&mut spelling).as_bytes();
        let (mut replaced, mut copied) = (Vec::new(), 0);
        for at in memmem::find_iter(&plain, spelling) {
            replaced.extend_from_slice(&plain[copied..at]);
            replaced.push(letter as u8);
            copied = at + spelling.len();
        }
        if copied > 0 {
            replaced.extend_from_slice(&plain[copied..]);
            plain = replaced.into();
        }
    }
    plain
}

/// The slot of the last three bytes of `gram`, whatever their case, in a table of `words` × 64.
#[inline]
fn slot(gram: u32, domain: u8, words: usize) -> usize {
    let key = folded(gram) << 8 | u32::from(domain);
    // The high bits of a product are its best mixed, and this takes as many as the table needs.
    ((u64::from(key.wrapping_mul(0x9E37_79B1)) * (words as u64 * 64)) >> 32) as usize
}

fn entries<'a, T>(starts: &[Number], all: &'a [T], list: usize) -> &'a [T] {
    &all[starts[list].to_native() as usize..starts[list + 1].to_native() as usize]
}
