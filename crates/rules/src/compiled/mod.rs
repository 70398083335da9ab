//! Rules in the form that hosts map and run; start at [`compile`], then [`RuleSet`].
//!
//! An image is a [frame](frame) that holds the rules' keys and their program, followed by an
//! appendix of DFAs and source texts. Opening one checks the frame and parses nothing. An image is
//! only ever read by the build that made it, so its layout is free to change.

mod definitions;
pub mod frame;
mod rule;
mod set;

use picket_expr::{Appendix, Builder, Dfas, Input, Part, Program, View};
use picket_sigma::Behaviour;
use rkyv::{Archive, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use self::definitions::Packer;
pub(crate) use self::definitions::Shelf;
pub use self::rule::{Chain, CompiledRule};
pub use self::set::{Image, RuleSet, Step};
use crate::{Definitions, Detection, Rule};

#[derive(Debug, Archive, Serialize)]
#[rkyv(derive(Debug))]
struct Stored {
    /// In catalog order.
    rules: Vec<StoredRule>,
    /// Places in `rules`, in the order of their ids.
    by_id: Vec<u32>,
    /// One for each of the program's conditions.
    steps: Vec<StoredStep>,
    program: Program,
    /// The same two for the conditions on file events, if there are any.
    file_steps: Vec<StoredStep>,
    file_program: Option<Program>,
    /// The sum of the enabled sequence rules' [digests](sequence_digest).
    sequences: u64,
    definitions: Vec<Part>,
    /// The places in `definitions` of those that other rules may use, by name.
    offered: Vec<u32>,
}

#[derive(Debug, Archive, Serialize)]
#[rkyv(derive(Debug))]
struct StoredRule {
    id: String,
    version: String,
    title: String,
    severity: u8,
    tags: Vec<String>,
    enabled: bool,
    enforce: bool,
    enforce_scope: u8,
    deny_message: Option<String>,
    sequence: Option<Chain>,
    /// Of a Sigma rule: the kind of its action, and all the rest.
    sigma: Option<(u8, Box<Behaviour>)>,
    requires: u8,
    path: String,
    text: Part,
    /// The places in `definitions` of those that it names, by name.
    uses: Vec<u32>,
}

#[derive(Debug, Archive, Serialize)]
#[rkyv(derive(Debug))]
struct StoredStep {
    rule: u32,
    number: u8,
    reads_shell: bool,
    reads_effects: bool,
}

/// The image of rules whose ids are distinct.
///
/// # Panics
///
/// If the image would pass 2 GiB, which takes tens of thousands of the largest rules.
pub fn compile(rules: &[Rule], dfas: Dfas) -> Vec<u8> {
    compile_offering(rules, &Definitions::default(), dfas)
}

/// The same, with the definitions that [`Image::definitions`] gives.
///
/// # Panics
///
/// As [`compile`] does.
pub fn compile_offering(rules: &[Rule], offered: &Definitions<'_>, dfas: Dfas) -> Vec<u8> {
    let (mut appendix, mut builder, mut steps) =
        (Appendix::default(), Builder::default(), Vec::new());
    let (mut file_builder, mut file_steps) = (Builder::default(), Vec::new());
    let is_run = |rule: &Rule| rule.enabled && rule.sigma().is_none_or(|sigma| !sigma.is_silent);
    for (rule, place) in rules.iter().zip(0..).filter(|(rule, _)| is_run(rule)) {
        for (expr, number) in rule.sigma().iter().flat_map(|sigma| &sigma.on_files).zip(0..) {
            let Some(expr) = expr else { continue };
            file_builder.add(expr);
            file_steps.push(StoredStep {
                rule: place,
                number,
                reads_shell: false,
                reads_effects: true,
            });
        }
        for (condition, number) in rule.conditions().iter().zip(0..) {
            builder.add(&condition.expr);
            let [reads_shell, reads_effects] = [View::ShellCommands, View::Effects]
                .map(|view| condition.expr.inputs().any(|input| *input == Input::View(view)));
            steps.push(StoredStep { rule: place, number, reads_shell, reads_effects });
        }
    }
    let mut by_id: Vec<u32> = (0..).take(rules.len()).collect();
    by_id.sort_by_key(|place| &rules[*place as usize].id);
    let mut packer = Packer::default();
    let stored = Stored {
        program: builder.finish(dfas, &mut appendix),
        file_program: (!file_steps.is_empty()).then(|| file_builder.finish(dfas, &mut appendix)),
        file_steps,
        rules: rules.iter().map(|rule| store(rule, &mut packer, &mut appendix)).collect(),
        by_id,
        steps,
        sequences: rules.iter().filter_map(sequence_digest).fold(0, u64::wrapping_add),
        offered: packer.add(offered.own(), &mut appendix),
        definitions: packer.parts,
    };
    let bytes = rkyv::to_bytes::<rkyv::rancor::Error>(&stored).expect("an image is under 2 GiB");
    [&frame::wrap(&bytes), appendix.bytes()].concat()
}

fn store<'a>(rule: &'a Rule, packer: &mut Packer<'a>, appendix: &mut Appendix) -> StoredRule {
    StoredRule {
        id: rule.id.clone(),
        version: rule.version.clone(),
        title: rule.title.clone(),
        severity: rule.severity as u8,
        tags: rule.tags.clone(),
        enabled: rule.enabled,
        enforce: rule.enforce,
        enforce_scope: rule.enforce_scope as u8,
        deny_message: rule.deny_message.clone(),
        sequence: chain(rule),
        sigma: rule
            .sigma()
            .map(|it| (it.behaviour.action.kind() as u8, it.behaviour.clone().into())),
        requires: rule.sigma().map_or(0, |it| it.requires.0),
        path: rule.source.path.to_string_lossy().into_owned(),
        text: appendix.push(rule.text().as_bytes()),
        uses: packer.add(rule.uses(), appendix),
    }
}

fn chain(rule: &Rule) -> Option<Chain> {
    let Detection::Sequence(sequence) = &rule.detection else { return None };
    Some(Chain {
        steps: u8::try_from(sequence.steps.len()).ok()?,
        within: sequence.within,
        within_events: sequence.within_events,
        max_matches: sequence.max_matches,
    })
}

/// Changes with whatever makes progress through the sequence mean something else. Stored progress
/// is filed under it, so it must stay the same from one release to the next.
fn sequence_digest(rule: &Rule) -> Option<u64> {
    let Chain { within, within_events, max_matches, .. } = chain(rule).filter(|_| rule.enabled)?;
    let within = within.unwrap_or_default().as_nanos();
    let limits = format!("{within} {} {max_matches}", within_events.unwrap_or(0));
    let mut parts = vec![&*rule.id, &rule.version, &limits];
    parts.extend(rule.conditions().iter().map(|step| &*step.text));
    let definitions: Vec<_> = rule.uses().map(|it| it.digest.to_string()).collect();
    parts.extend(definitions.iter().map(String::as_str));
    Some(xxh3_64(parts.join("\0").as_bytes()))
}
