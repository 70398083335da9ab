//! Builds the filter's gates and its table of literals; start at [`Circuit`].

use rustc_hash::FxHashMap;

use super::{
    Domain, END, Filter, GRAM_BYTES, GRAM_MASK, Literal, MAX_LITERAL_BYTES, START, folded, slot,
    without_lookalikes,
};
use crate::pool::{Run, index};

/// The table is this sparse so that most bytes of a text cost one lookup and no more.
const SLOTS_PER_LITERAL: usize = 32;
/// The bytes of shell text and prose, commonest first. A literal is filed under rare ones.
const COMMON_BYTES: &[u8] = b"\xFE\xFF et-/sarionc.lpdmhugf_b";

/// Something that must be so of an event's texts. Equal gates have the same number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Gate(pub(crate) u32);

impl Gate {
    pub(crate) const ALWAYS: Self = Self(0);
    pub(crate) const NEVER: Self = Self(1);
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Test {
    /// A text of the domain contains these bytes.
    Literal(Domain, Vec<u8>),
    All(Vec<Gate>),
    Any(Vec<Gate>),
}

/// The gates made so far. Each comes after its inputs.
#[derive(Debug)]
pub(crate) struct Circuit {
    tests: Vec<Test>,
    /// For each gate, the set of domains that it depends on.
    domains: Vec<u128>,
    gates: FxHashMap<Test, Gate>,
}

impl Default for Circuit {
    fn default() -> Self {
        let mut circuit =
            Self { tests: Vec::new(), domains: Vec::new(), gates: FxHashMap::default() };
        circuit.gate(Test::All(Vec::new()));
        circuit.gate(Test::Any(Vec::new()));
        circuit
    }
}

impl Circuit {
    /// Open if a text of the domain contains `literal`, which may begin with [`START`] and finish
    /// with [`END`].
    pub(super) fn literal(&mut self, domain: Domain, literal: &[u8]) -> Gate {
        let literal = without_lookalikes(literal);
        if literal.len() < GRAM_BYTES {
            return Gate::ALWAYS;
        }
        // Paths and options tend to differ at their ends.
        let tail = &literal[literal.len().saturating_sub(MAX_LITERAL_BYTES)..];
        self.gate(Test::Literal(domain, tail.to_ascii_lowercase()))
    }

    pub(super) fn all(&mut self, inputs: impl IntoIterator<Item = Gate>) -> Gate {
        let mut inputs = distinct(inputs, Gate::ALWAYS);
        inputs.truncate(u8::MAX.into());
        match inputs[..] {
            [only] | [only @ Gate::NEVER, ..] => only,
            _ => self.gate(Test::All(inputs)),
        }
    }

    pub(super) fn any(&mut self, inputs: impl IntoIterator<Item = Gate>) -> Gate {
        let inputs = distinct(inputs, Gate::NEVER);
        match inputs[..] {
            [only] | [only @ Gate::ALWAYS, ..] => only,
            _ => self.gate(Test::Any(inputs)),
        }
    }

    /// The domains that must be searched before the gate is asked.
    pub(crate) fn domains(&self, gate: Gate) -> u128 {
        self.domains[gate.0 as usize]
    }

    /// The filter that announces each of the `conditions` and can answer for the gates `asked`.
    pub(crate) fn finish(self, conditions: &[Gate], asked: &[Gate]) -> Filter {
        let count = self.tests.len();
        let mut is_used = vec![false; count];
        conditions.iter().chain(asked).for_each(|gate| is_used[gate.0 as usize] = true);
        let wire = |(number, gate): (usize, &Gate)| (gate.0 as usize, index(count + number));
        let mut wires: Vec<_> = conditions.iter().enumerate().map(wire).collect();
        let mut literals = Vec::new();
        for (gate, test) in self.tests.iter().enumerate().rev() {
            match test {
                _ if !is_used[gate] => {}
                Test::Literal(domain, bytes) => literals.push((index(gate), *domain, &bytes[..])),
                Test::All(inputs) | Test::Any(inputs) => {
                    for input in inputs {
                        is_used[input.0 as usize] = true;
                        wires.push((input.0 as usize, index(gate)));
                    }
                }
            }
        }
        let threshold = |test: &Test| match test {
            Test::All(inputs) => u8::try_from(inputs.len()).unwrap_or(u8::MAX),
            Test::Literal(..) | Test::Any(_) => 1,
        };
        let (output_starts, outputs) = grouped(count, wires);
        let thresholds = self.tests.iter().map(threshold).collect();
        Filter { thresholds, output_starts, outputs, ..table(&literals) }
    }

    fn gate(&mut self, test: Test) -> Gate {
        if let Some(gate) = self.gates.get(&test) {
            return *gate;
        }
        let gate = Gate(index(self.tests.len()));
        self.domains.push(match &test {
            Test::Literal(domain, _) => 1 << domain.number(),
            Test::All(inputs) | Test::Any(inputs) => {
                inputs.iter().fold(0, |set, input| set | self.domains(*input))
            }
        });
        self.tests.push(test.clone());
        self.gates.insert(test, gate);
        gate
    }
}

/// In order, so that the two constant gates come first.
fn distinct(gates: impl IntoIterator<Item = Gate>, neutral: Gate) -> Vec<Gate> {
    let mut gates: Vec<_> = gates.into_iter().filter(|gate| *gate != neutral).collect();
    gates.sort_unstable();
    gates.dedup();
    gates
}

/// A filter of these literals, with no gates yet.
fn table(literals: &[(u32, Domain, &[u8])]) -> Filter {
    let words = (literals.len() * SLOTS_PER_LITERAL / 64).max(1);
    let (mut slots, mut loads) = (vec![0_u64; words], vec![0_usize; words * 8]);
    let (mut filed, mut literal_bytes) = (Vec::new(), Vec::new());
    for &(gate, domain, literal) in literals {
        let places = literal.windows(GRAM_BYTES).zip(0_u8..).map(|(gram, at)| {
            let slot = slot(packed(gram), domain.number(), words);
            (commonness(gram) + 8 * loads[slot / 8], slot, at)
        });
        let Some((_, slot, at)) = places.min() else { continue };
        slots[slot / 64] |= 1 << (slot % 64);
        loads[slot / 8] += 1;
        let (at_start, at_end) = (literal[0] == START, literal[literal.len() - 1] == END);
        let text = &literal[at_start.into()..literal.len() - usize::from(at_end)];
        let bytes = Run::append(&mut literal_bytes, text);
        let lead = at + 2 - u8::from(at_start);
        let gram = packed(&literal[..usize::from(at) + GRAM_BYTES]);
        let gram = if at == 0 { folded(gram) & GRAM_MASK } else { folded(gram) };
        filed.push((
            slot / 8,
            Literal { gate, gram, bytes, domain: domain.number(), lead, at_start, at_end },
        ));
    }
    let (literal_starts, literals) = grouped(words * 8, filed);
    let (thresholds, output_starts, outputs) = Default::default();
    Filter { thresholds, output_starts, outputs, slots, literal_starts, literals, literal_bytes }
}

/// The last four bytes, as a search holds them.
fn packed(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0, |number, byte| number << 8 | u32::from(*byte))
}

fn commonness(gram: &[u8]) -> usize {
    let rank = |byte: &u8| COMMON_BYTES.iter().rev().position(|common| common == byte);
    gram.iter().filter_map(rank).sum()
}

/// The items in the order of their groups, and where each group starts.
fn grouped<T>(groups: usize, mut items: Vec<(usize, T)>) -> (Vec<u32>, Vec<T>) {
    items.sort_by_key(|(group, _)| *group);
    let starts = (0..=groups).map(|group| index(items.partition_point(|(of, _)| *of < group)));
    (starts.collect(), items.into_iter().map(|(_, item)| item).collect())
}
