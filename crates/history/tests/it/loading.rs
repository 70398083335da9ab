//! The graph that is read from logs: the same as in memory, and no more of it than is asked for.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use fastrand::Rng;
use picket_event::{Event, EventType};
use picket_history::graph::{Direction, EventFilter, SessionFilter};
use picket_history::observation::now;
use picket_history::{Graph, Observation};

use crate::log::{file, logs};
use crate::{MAIN, MINUTE, command, event, identity, observed, result, rows, show, within};

const DAY: i64 = 24 * 60 * MINUTE;

/// Sessions with their parents. The last parent never acts.
const SESSIONS: &[(&str, &str)] =
    &[("main", ""), ("b", "main"), ("c/%", "b"), ("other", ""), ("", ""), ("orphan", "absent")];

fn generated(random: &mut Rng) -> Vec<Observation> {
    let (mut time, mut observations) = (now() - 2 * DAY, Vec::new());
    for number in 0..random.usize(1..40) {
        let name = random.u8(..3);
        let event = match random.u8(..10) {
            0 => Event { model: format!("gpt-{name}").into(), ..event(EventType::SessionStart) },
            1 => event(EventType::SessionEnd),
            2 => event(EventType::PromptUser),
            3 => result("---\nname: x\ndescription: y\n---"),
            4 | 5 => command(&format!("curl -d @{name} https://{name}.example/{number}")),
            6 => command(&format!("mv {name} AGENTS.md; cat AGENTS.md")),
            _ => command(&format!("cat {name} > {number}")),
        };
        let (session, parent) = SESSIONS[random.usize(..SESSIONS.len())];
        let sub_agent_id = ["", "", "a1", "a2"][random.usize(..4)].into();
        time += [0, 1, MINUTE, 50 * MINUTE][random.usize(..4)];
        let observation = observed(&Event { sub_agent_id, ..within(session, parent, event) }, time);
        observations.push(Observation { event_id: format!("e{number}"), ..observation });
    }
    observations
}

fn answer(graph: &mut Graph, question: u8, id: &str) -> String {
    let events = EventFilter::default();
    let items = match question {
        0 => graph.lineage(id),
        1 => graph.children(id),
        2 => graph.edges(id, Direction::Both, ""),
        3 => graph.events(&EventFilter { session: Some(id), ..events }),
        4 => graph.events(&EventFilter { limit: 5, ..events }),
        5 => graph.sessions(&SessionFilter::default()),
        6 => graph.nodes(""),
        7 => graph.edges("https://1.example", Direction::In, ""),
        _ => return format!("{:?}", graph.fs_activity(id, None, "")),
    };
    format!("{items:#?}")
}

#[test]
fn from_disk_equals_in_memory_whatever_is_asked_first() {
    for seed in 0..150 {
        let (mut random, (_folder, logs)) = (Rng::with_seed(seed), logs());
        let (observations, mut memory) = (generated(&mut random), Graph::new(identity()));
        // The last one may not be written yet.
        let (written, pending) = observations.split_at(observations.len() - random.usize(..2));
        let mut disk = Graph::open(logs.clone(), identity(), observations.last().unwrap().time);
        written.chunks(1).for_each(|action| logs.append(action).unwrap());
        for observation in pending {
            disk.add(observation);
        }
        for observation in &observations {
            memory.add(observation);
        }
        for _ in 0..8 {
            let id = observations[random.usize(..observations.len())].session();
            let id = memory
                .lineage(&id)
                .swap_remove(0)
                .remove("parent")
                .filter(|it| !it.is_empty() && random.bool())
                .unwrap_or(id);
            let question = random.u8(..9);
            assert_eq!(
                answer(&mut disk, question, &id),
                answer(&mut memory, question, &id),
                "{seed}"
            );
        }
        assert!(disk.gaps().is_empty());
    }
}

#[test]
fn a_question_about_a_family_reads_no_other_log() {
    let ((_folder, logs), now) = (logs(), now());
    for (session, parent) in &SESSIONS[..4] {
        let event = within(session, parent, command("curl -T notes https://a.example"));
        logs.append(&[observed(&event, now)]).unwrap();
    }
    // Whoever reads it has a gap.
    fs::write(file(&logs, "other"), "damaged").unwrap();
    let mut graph = Graph::open(logs, identity(), now);
    graph.add(&observed(&command("curl https://b.example"), now));
    assert!(graph.node("https://b.example").is_some());
    let child = graph.children(MAIN).remove(0);
    let grandchild = graph.children(&child["id"]).remove(0);
    assert_eq!(graph.lineage(&grandchild["id"]).len(), 3);
    let edges = graph.edges(&grandchild["id"], Direction::Both, "");
    assert!(edges.iter().all(|edge| graph.node(&edge["to"]).is_some()));
    assert!(graph.finish_chain(MAIN, &edges).len() > edges.len());
    assert_eq!(graph.gaps(), [""; 0]);
    assert_eq!(graph.sessions(&SessionFilter::default()).len(), 3);
    assert_eq!(graph.gaps().len(), 1);
}

#[test]
fn a_question_about_every_session_stops_at_logs_that_are_too_old_for_it() {
    let ((_folder, logs), now) = (logs(), now());
    logs.append(&[observed(&command("ls"), now)]).unwrap();
    fs::write(file(&logs, "old"), "damaged").unwrap();
    let old = File::options().write(true).open(file(&logs, "old")).unwrap();
    old.set_modified(SystemTime::now() - Duration::from_hours(3)).unwrap();
    let mut count = 0;
    assert_eq!([now - MINUTE, 0].map(|since| logs.read_all(since, |_| count += 1).len()), [0, 1]);
    assert_eq!(count, 2);
    let (mut graph, all) = (Graph::open(logs, identity(), now), EventFilter::default());
    assert_eq!(graph.events(&EventFilter { limit: 1, ..all }).len(), 1);
    assert_eq!(graph.events(&EventFilter { since_ns: now - MINUTE, ..all }).len(), 1);
    assert_eq!((graph.nodes("Session").len(), graph.gaps().len()), (1, 0));
    assert_eq!((graph.events(&all).len(), graph.gaps().len()), (1, 1));
}

#[test]
fn adding_the_event_in_hand_reads_nothing() {
    let ((_folder, logs), now) = (logs(), now());
    fs::create_dir_all(file(&logs, "main")).unwrap();
    let mut graph = Graph::open(logs, identity(), now);
    graph.add(&observed(&command("cat notes"), now));
    assert!(graph.gaps().is_empty());
    assert_eq!((graph.fs_activity(MAIN, None, "notes").len(), graph.gaps().len()), (1, 1));
}

#[test]
fn rows_last_seven_days() {
    let ((_folder, logs), now) = (logs(), now());
    for days in [8, 6] {
        logs.append(&[observed(&command(&format!("cat /{days}")), now - days * DAY)]).unwrap();
    }
    assert_eq!(show(&rows(&mut Graph::open(logs, identity(), now), "READ_FILE"), "path"), ["/6"]);
}

#[test]
fn a_log_that_cannot_be_read_is_a_gap_and_a_missing_folder_is_none() {
    let (_folder, logs) = logs();
    let mut graph = Graph::open(logs.clone(), identity(), now());
    assert!(graph.nodes("").is_empty() && graph.session(MAIN).is_none() && graph.gaps().is_empty());
    fs::create_dir_all(file(&logs, "main")).unwrap();
    let mut graph = Graph::open(logs, identity(), now());
    assert!(graph.session(MAIN).is_none() && graph.gaps()[0].ends_with("it is not a file"));
}
