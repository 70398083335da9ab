//! The rules in force and what the policies say of them; start at [`Rulebook`].
//!
//! The system's rules are not one more layer over the user's: whoever writes the user's cache could
//! then still replace a built-in rule that the system enforces. They are a set of their own, and each
//! id is taken from one set only. The same holds for a fleet's.

use std::cmp::Reverse;
use std::sync::LazyLock;

use picket_event::{Event, EventType, EventTypes, Field, Severity, SourceType, words};
use picket_expr::{Facts, Fault, Scratch, Search};
use picket_rules::compiled::{CompiledRule, RuleSet, Step};
use picket_rules::policy::{Mode, OnError, Policy, Scanner};
use picket_sigma::ActionKind;
use picket_sigma::Capabilities;

use crate::{Demand, Outcome, Subject, signal};

/// Everything that a verdict depends on, besides the action and the history.
#[derive(Clone, Copy, Debug)]
pub struct Rulebook<'r> {
    pub user: Tier<'r>,
    /// It holds the rules to which its policy gives a mode other than `disabled`.
    pub system: Option<Tier<'r>>,
    /// Likewise, unless the system holds them.
    pub fleet: Option<Tier<'r>>,
    /// What rules read as `own_paths`.
    pub own_paths: &'r [String],
    /// Seconds since 1970, for exceptions that expire.
    pub now: i64,
    /// What the host records. A rule that requires more is skipped.
    pub capabilities: Capabilities,
}

/// A policy, and the rules that come with it.
#[derive(Clone, Copy, Debug)]
pub struct Tier<'r> {
    pub rules: &'r RuleSet<'r>,
    pub policy: &'r Policy,
}

words! {
    /// Whose a tier is, with the one that has the first say first.
    pub enum Authority {
        System = "the system policy",
        Fleet = "the fleet's policy",
        User = "the policy",
    }
}

/// The rules as their files have them, whatever they require.
impl<'r> From<&'r RuleSet<'r>> for Rulebook<'r> {
    fn from(rules: &'r RuleSet<'r>) -> Self {
        static SILENT: LazyLock<Policy> = LazyLock::new(Policy::default);
        Self {
            user: Tier { rules, policy: &SILENT },
            system: None,
            fleet: None,
            own_paths: &[],
            now: 0,
            capabilities: Capabilities::ALL,
        }
    }
}

impl<'r> Rulebook<'r> {
    /// The rule with this id, whatever its mode.
    pub fn get(self, id: &str) -> Option<CompiledRule<'r>> {
        self.tier_of(id).rules.get(id)
    }

    /// The rules that their files enable and that are not skipped, the system's first. A policy may
    /// still disable them.
    pub fn rules(self) -> impl Iterator<Item = CompiledRule<'r>> {
        self.tiers().flat_map(move |(whose, tier)| {
            tier.rules
                .rules()
                .filter(move |rule| self.holder(rule.id()) == whose && !self.skips(*rule))
        })
    }

    /// The stricter of the modes that the policies give the rule, or else that of its file.
    pub fn mode(self, rule: CompiledRule<'_>) -> Mode {
        if self.skips(rule) {
            return Mode::Disabled;
        }
        let set = self.tiers().filter_map(|(_, tier)| tier.policy.mode(rule.id())).max();
        set.filter(|_| rule.enabled()).unwrap_or(Mode::in_file(rule.enabled(), rule.enforce()))
    }

    /// The mode below which nothing of the user's can take the rule.
    pub fn required_mode(self, id: &str) -> Mode {
        self.required_above(Authority::User, id)
    }

    /// Who sets the [required mode](Self::required_mode).
    pub fn required_by(self, id: &str) -> Authority {
        let is_systems = self.required_above(Authority::Fleet, id) == self.required_mode(id);
        if is_systems { Authority::System } else { Authority::Fleet }
    }

    /// Who acts, as the first policy that says so has it. Below another's policy, users cannot name their
    /// own groups.
    pub(crate) fn subject(self) -> Subject<'r> {
        let is_ruled = self.system.or(self.fleet).is_some();
        let mut tiers = self.tiers().filter(|(whose, _)| *whose != Authority::User || !is_ruled);
        tiers.find_map(|(_, tier)| tier.policy.subject.as_ref()).into()
    }

    /// Whether the policy that holds the rule has it run for this subject and the event's agent.
    pub(crate) fn reaches(self, id: &str, subject: Subject<'_>, event: &Event<'_>) -> bool {
        let agent = (event.event_type != EventType::Periodic).then_some(event.source_agent);
        self.tier_of(id).policy.reaches(id, subject.groups, agent)
    }

    /// The strictest mode that those who come before `authority` give the rule.
    pub(crate) fn required_above(self, authority: Authority, id: &str) -> Mode {
        let above = self.tiers().filter(|(whose, _)| *whose < authority);
        above.filter_map(|(_, tier)| tier.policy.mode(id)).max().unwrap_or(Mode::Disabled)
    }

    /// The hosts that this rule's script may call. The user's policy adds none for the system's rules.
    pub fn script_hosts(self, id: &str) -> Vec<String> {
        let tiers = self.tiers().filter(|(whose, _)| *whose <= self.holder(id));
        tiers.flat_map(|(_, tier)| tier.policy.script_hosts.iter().cloned()).collect()
    }

    /// Whether any rule has a mode that stops an action, a prompt or part of a result.
    pub fn can_stop(self) -> bool {
        use ActionKind::{AllowModel, BlockModel, Redact};
        self.rules().any(|rule| match rule.action() {
            Some(Redact | BlockModel | AllowModel) => self.mode(rule) >= Mode::Ask,
            _ => self.stops(rule),
        })
    }

    /// Whether a rule says what must be kept out of records.
    pub fn redacts(self) -> bool {
        self.rules().any(|rule| {
            rule.action() == Some(ActionKind::Redact) && self.mode(rule) != Mode::Disabled
        })
    }

    /// What the policies ask for when an action cannot be judged.
    pub fn unverified(self, is_limit: bool) -> Demand {
        let outcome = |tier: Tier<'_>| match tier.policy.unverified(is_limit) {
            OnError::Open => Outcome::Allow,
            OnError::Ask => Outcome::Ask,
            OnError::Closed => Outcome::Block,
        };
        let required = self.system.into_iter().chain(self.fleet).map(outcome).max();
        let required = required.unwrap_or_default();
        Demand { wanted: outcome(self.user).max(required), required }
    }

    /// The event types from this source that a rule may be about.
    pub fn event_types(self, source: SourceType) -> EventTypes {
        let types = self.tiers().map(|(_, tier)| tier.rules.event_types(source));
        let types = types.fold(EventTypes::NONE, EventTypes::union);
        let carriers = EventTypes::REQUESTS.union(EventTypes::RESULTS);
        if types.intersection(signal::OF_TOOLS).is_empty() { types } else { types.union(carriers) }
    }

    /// The semantic events that a rule may be about.
    pub(crate) fn signals(self) -> EventTypes {
        self.event_types(SourceType::Hook).intersection(EventTypes::SIGNALS)
    }

    /// The models that this rule's scans ask. The user's policy has no say for the system's rules.
    pub fn scanner(self, id: &str) -> Scanner {
        let tiers = self.tiers().filter(|(whose, _)| *whose <= self.holder(id));
        tiers.filter_map(|(_, tier)| tier.policy.scanner.clone()).last().unwrap_or_default()
    }

    /// Whether a rule may read the field.
    pub fn reads(self, field: Field) -> bool {
        self.tiers().any(|(_, tier)| tier.rules.reads(field))
            || matches!(field, Field::ToolInput | Field::ToolResult)
                && self.signals().contains(EventType::SkillAcquired)
    }

    /// Whether a rule may read `denied`.
    pub fn reads_denied(self) -> bool {
        self.tiers().any(|(_, tier)| tier.rules.reads_denied())
    }

    /// Whether a rule is about file events.
    pub(crate) fn reads_files(self) -> bool {
        self.tiers().any(|(_, tier)| tier.rules.reads_files())
    }

    /// Whether a match of the rule may stop an action.
    pub(crate) fn stops(self, rule: CompiledRule<'_>) -> bool {
        rule.can_block() && self.mode(rule) >= Mode::Ask
    }

    /// Sorts the most severe first, then Sigma's rules by id, then CEL's in catalog order. To Sigma
    /// no level is below `low`.
    pub(crate) fn rank(self, rule: CompiledRule<'_>) -> impl Ord + use<'_> {
        let sigma_id = rule.action().map(|_| rule.id());
        let least = if sigma_id.is_some() { Severity::Low } else { Severity::Info };
        (Reverse(rule.severity().max(least)), sigma_id.is_none(), sigma_id, self.order(rule))
    }

    /// As [`RuleSet::evaluate`].
    pub(crate) fn evaluate(
        self,
        facts: &Facts<'_>,
        search: Search,
        scratch: &mut Scratch,
        mut report: impl FnMut(Step<'r>, Result<(), Fault>),
    ) {
        for (whose, tier) in self.tiers() {
            tier.rules.evaluate(facts, search, scratch, |step, result| {
                if self.holder(step.rule.id()) == whose {
                    report(step, result);
                }
            });
        }
    }

    /// Whether a rule that may stop an action has such a step.
    pub(crate) fn relies_on(self, is_such: impl Fn(Step<'_>) -> bool) -> bool {
        self.tiers().any(|(whose, tier)| {
            let mut rules = tier.rules.steps().filter(|step| is_such(*step)).map(|step| step.rule);
            rules.any(|rule| self.holder(rule.id()) == whose && self.stops(rule))
        })
    }

    /// As [`RuleSet::order`], with the system's rules first.
    pub(crate) fn order(self, rule: CompiledRule<'_>) -> impl Ord + use<> {
        (self.holder(rule.id()), self.tier_of(rule.id()).rules.order(rule))
    }

    /// As [`RuleSet::sequences`].
    pub(crate) fn sequences(self) -> Option<u64> {
        self.tiers().filter_map(|(_, tier)| tier.rules.sequences()).reduce(u64::wrapping_add)
    }

    pub(crate) fn tiers(self) -> impl Iterator<Item = (Authority, Tier<'r>)> {
        let tiers = [self.system, self.fleet, Some(self.user)];
        Authority::ALL.iter().zip(tiers).filter_map(|(whose, tier)| Some((*whose, tier?)))
    }

    fn tier_of(self, id: &str) -> Tier<'r> {
        self.holding(id).1
    }

    fn skips(self, rule: CompiledRule<'_>) -> bool {
        self.capabilities.lacks(rule.requires()).is_some()
    }

    fn holder(self, id: &str) -> Authority {
        self.holding(id).0
    }

    fn holding(self, id: &str) -> (Authority, Tier<'r>) {
        let holds = |(whose, tier): &(Authority, Tier<'_>)| {
            *whose != Authority::User
                && tier.policy.mode(id) > Some(Mode::Disabled)
                && tier.rules.get(id).is_some()
        };
        self.tiers().find(holds).unwrap_or((Authority::User, self.user))
    }
}
