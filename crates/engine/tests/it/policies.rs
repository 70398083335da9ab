//! What modes, exceptions and `on_error` make of a match, and what the user cannot weaken.

use picket_engine::{Engine, Memory, Outcome, Rulebook, Tier, Verdict};
use picket_event::{Event, EventType};
use picket_expr::Search;
use picket_rules::Source;
use picket_rules::compiled::{Image, RuleSet};
use picket_rules::policy::Policy;

use crate::{command, image};

type Rules<'a> = &'a [(&'a str, &'a str, &'a str)];

const WATCH: &str = "expr: event.command.contains('touch')";
const FORBID: &str = "enforce: true\nexpr: event.command.contains('touch')";
const BUILT_IN: Rules<'_> = &[("a.touch", "low", WATCH)];

/// A machine's rules and policies. A policy is given as the keys of a map.
#[derive(Default)]
struct Machine<'a> {
    built_in: Rules<'a>,
    user: (Rules<'a>, &'a str),
    system: Option<(Rules<'a>, &'a str)>,
    fleet: Option<(Rules<'a>, &'a str)>,
}

impl Machine<'_> {
    fn judge<T>(&self, event: &Event<'_>, look: impl FnOnce(&Verdict<'_>) -> T) -> T {
        self.with_book(|book| {
            look(&Engine::new(book, Search::Filtered).judge(event.into(), &mut Memory::default()))
        })
    }

    fn with_book<T>(&self, look: impl FnOnce(Rulebook<'_>) -> T) -> T {
        let [system, fleet] = [self.system, self.fleet].map(Option::unwrap_or_default);
        let images = [self.built_in, self.user.0, system.0, fleet.0].map(image);
        let [user_rules, system_rules, fleet_rules] = [1, 2, 3].map(|own| {
            RuleSet::new([0, own].into_iter().filter_map(|it| Image::open(&images[it])))
        });
        let [user_policy, system_policy, fleet_policy] =
            [self.user.1, system.1, fleet.1].map(|keys| {
                let source = Source::new("policy.yaml", &format!("{{version: 1, {keys}}}"));
                Policy::parse(&source, &mut Vec::new()).unwrap()
            });
        let book = Rulebook {
            user: Tier { rules: &user_rules, policy: &user_policy },
            fleet: self.fleet.map(|_| Tier { rules: &fleet_rules, policy: &fleet_policy }),
            system: self.system.map(|_| Tier { rules: &system_rules, policy: &system_policy }),
            own_paths: &[],
            now: 0,
            capabilities: picket_engine::Capabilities::HOOKS,
        };
        look(book)
    }

    fn outcome(&self, text: &str) -> Outcome {
        self.judge(&command(text), outcome)
    }
}

fn user<'a>(rules: Rules<'a>, policy: &'a str) -> Machine<'a> {
    Machine { user: (rules, policy), ..Machine::default() }
}

fn outcome(verdict: &Verdict<'_>) -> Outcome {
    verdict.outcome()
}

#[test]
fn a_mode_takes_the_place_of_what_the_file_says() {
    let modes = ["disabled", "monitor", "ask", "enforce"];
    for rest in [WATCH, FORBID] {
        let outcome = |mode| {
            user(&[("a.b", "low", rest)], &format!("modes: {{a.*: {mode}}}")).outcome("touch")
        };
        assert_eq!(modes.map(outcome), Outcome::ALL);
    }
}

#[test]
fn the_users_hosts_are_not_for_the_systems_scripts() {
    let machine = Machine {
        user: (
            &[("a.own", "low", WATCH), ("a.held", "low", WATCH)],
            "script_hosts: [user.example]",
        ),
        system: Some((
            &[("a.held", "low", WATCH)],
            "modes: {a.held: monitor}, script_hosts: [it.example]",
        )),
        ..Machine::default()
    };
    let hosts =
        machine.with_book(|book| ["a.own", "a.held"].map(|id| book.script_hosts(id).join(" ")));
    assert_eq!(hosts, ["it.example user.example", "it.example"]);
}

#[test]
fn block_beats_ask_and_names_its_own_rule() {
    let rules = [
        ("a.asks", "critical", WATCH),
        ("a.blocks", "info", "enforce: true\nexpr: event.command == 'touch x'"),
    ];
    let machine = user(&rules, "modes: {a.asks: ask}");
    let named = |text| {
        machine
            .judge(&command(text), |it| (it.outcome(), it.stopping().unwrap().rule.id().to_owned()))
    };
    assert_eq!(named("touch y"), (Outcome::Ask, "a.asks".into()));
    assert_eq!(named("touch x"), (Outcome::Block, "a.blocks".into()));
}

#[test]
fn an_excepted_match_is_still_a_finding() {
    let policy = "exceptions: [{rule: a.b, when: \"event.command.endsWith('ok')\", reason: fine}]";
    let machine = user(&[("a.b", "low", FORBID)], policy);
    machine.judge(&command("touch ok"), |verdict| {
        let [found] = &verdict.matches[..] else { panic!("{verdict:?}") };
        assert_eq!((verdict.outcome(), found.is_finding), (Outcome::Report, true));
        assert_eq!(found.reason(), "the policy has an exception (fine)");
    });
    assert_eq!(machine.outcome("touch other"), Outcome::Block);
}

#[test]
fn on_error_counts_only_where_a_rule_could_have_stopped_the_action() {
    let deep = format!("echo {}", "$(".repeat(1000));
    for reads in
        ["shell_commands.exists(c, c.name == 'touch')", "effects.exists(e, e.program == 'touch')"]
    {
        let rest = format!("expr: {reads}");
        let rules = [("a.b", "low", &*rest)];
        for (policy, outcomes) in [
            ("modes: {a.b: enforce}", ["allow", "allow"]),
            ("modes: {a.b: enforce}, on_limit: ask", ["allow", "ask"]),
            ("modes: {a.b: ask}, on_error: ask, on_limit: closed", ["ask", "block"]),
            ("modes: {a.b: enforce}, on_error: closed", ["block", "block"]),
            ("modes: {a.b: monitor}, on_error: closed", ["allow", "allow"]),
        ] {
            let machine = user(&rules, policy);
            let got = ["echo 'open", &deep].map(|text| machine.outcome(text).as_str());
            assert_eq!(
                (got, machine.outcome("ls")),
                (outcomes, Outcome::Allow),
                "{reads} {policy}"
            );
            let result = Event { event_type: EventType::CommandResult, ..command(&deep) };
            assert_eq!(machine.judge(&result, outcome), Outcome::Allow);
        }
    }
}

#[test]
fn a_rule_that_fails_follows_on_error_and_a_proven_match_still_blocks() {
    let rules = [("a.faulty", "low", "expr: int(event.command) > 0"), ("a.forbid", "low", FORBID)];
    assert_eq!(user(&rules, "on_error: ask").outcome("ls"), Outcome::Allow);
    let machine = user(&rules, "on_error: ask, modes: {a.faulty: enforce}");
    assert!(
        machine.judge(&command("ls"), |it| it.outcome() == Outcome::Ask && it.stopping().is_none())
    );
    assert!(machine.judge(&command("touch x"), |it| it.blocking().is_some()));
}

#[test]
fn nothing_of_the_users_weakens_what_the_system_enforces() {
    let off = format!("enabled: false\n{WATCH}");
    for (built_in, own) in [(BUILT_IN, &[][..]), (&[], BUILT_IN)] {
        for user in [
            (&[][..], ""),
            (&[], "modes: {a.touch: disabled}"),
            (&[], "exceptions: [{rule: '*'}]"),
            (&[("a.touch", "low", &*off)], ""),
            (&[("a.touch", "low", "expr: event.command == 'never'")], ""),
        ] {
            let machine = Machine {
                built_in,
                user,
                system: Some((own, "modes: {a.*: enforce}")),
                fleet: None,
            };
            machine.judge(&command("touch x"), |verdict| {
                let [found] = &verdict.matches[..] else { panic!("{user:?}: {verdict:?}") };
                assert_eq!(
                    (found.outcome(), found.required_outcome()),
                    (Outcome::Block, Outcome::Block)
                );
                assert_eq!(found.waiver, None);
            });
        }
    }
}

#[test]
fn the_user_may_be_stricter_than_the_system_and_take_that_back() {
    for (user, system, outcome) in [
        ("modes: {a.touch: enforce}", "modes: {a.touch: ask}", Outcome::Block),
        (
            "modes: {a.touch: enforce}, exceptions: [{rule: a.touch}]",
            "modes: {a.touch: ask}",
            Outcome::Ask,
        ),
        ("modes: {a.touch: disabled}", "modes: {a.touch: monitor}", Outcome::Report),
        ("", "modes: {a.touch: disabled}", Outcome::Allow),
        ("modes: {a.touch: ask}", "modes: {a.touch: disabled}", Outcome::Ask),
        ("", "modes: {a.touch: enforce}, exceptions: [{rule: a.touch}]", Outcome::Report),
    ] {
        let machine = Machine {
            built_in: BUILT_IN,
            user: (&[], user),
            system: Some((&[], system)),
            fleet: None,
        };
        assert_eq!(machine.outcome("touch x"), outcome, "{user} under {system}");
    }
}

#[test]
fn under_enforce_scope_match_a_preview_neither_blocks_nor_excuses() {
    let rule =
        "enforce: true\nenforce_scope: match\nexpr: shell_commands.exists(c, c.name == 'new-item')";
    let rules = [("a.b", "low", rule)];
    let outcome = |text| {
        let event = Event { tool_name: "PowerShell".into(), ..command(text) };
        user(&rules, "").judge(&event, |it| it.outcome().as_str())
    };
    let texts =
        ["New-Item a -WhatIf", "New-Item a -WhatIf; Get-Date", "New-Item a -WhatIf; New-Item b"];
    assert_eq!(texts.map(outcome), ["report", "report", "block"]);
}

#[test]
fn a_fleet_stands_between_the_system_and_the_user() {
    let never: Rules<'_> = &[("a.touch", "low", "expr: event.command == 'never'")];
    let outcome = |system, fleet, user| {
        Machine { built_in: BUILT_IN, user, system, fleet: Some(fleet) }.outcome("touch")
    };
    let (enforce, ask, disabled) =
        ("modes: {a.touch: enforce}", "modes: {a.touch: ask}", "modes: {a.touch: disabled}");
    assert_eq!(outcome(None, (&[], enforce), (never, disabled)), Outcome::Block);
    assert_eq!(outcome(None, (&[], ask), (&[], enforce)), Outcome::Block);
    assert_eq!(outcome(None, (&[], disabled), (&[], "")), Outcome::Allow);
    assert_eq!(outcome(Some((&[], enforce)), (never, ask), (&[], "")), Outcome::Block);
    let waived = "exceptions: [{rule: a.touch, reason: why}]";
    assert_eq!(outcome(None, (&[], enforce), (&[], waived)), Outcome::Block);
    assert_eq!(outcome(Some((&[], enforce)), (&[], waived), (&[], "")), Outcome::Block);
    assert!(outcome(None, (&[], &format!("{enforce}, {waived}")), (&[], "")) < Outcome::Ask);
}

#[test]
fn only_the_fleet_says_whom_its_rule_is_for_and_who_acts() {
    let (for_staff, is_staff) =
        ("audiences: [{rule: a.touch, groups: [staff]}]", "subject: {groups: [staff]}");
    let outcome = |fleet: &str, user| {
        let fleet = format!("modes: {{a.touch: enforce}}, {fleet}");
        Machine { built_in: BUILT_IN, user: (&[], user), fleet: Some((&[], &fleet)), system: None }
            .outcome("touch")
    };
    assert_eq!(
        outcome(&format!("{for_staff}, {is_staff}"), "subject: {groups: []}"),
        Outcome::Block
    );
    assert_eq!(outcome(for_staff, is_staff), Outcome::Allow);
    assert_eq!(outcome("", for_staff), Outcome::Block);
}
