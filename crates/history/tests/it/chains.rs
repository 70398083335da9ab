//! Kill chains, from a script's steps to what is stored.

use picket_history::graph::{Direction, Fields, FileOp, NotAStep, step};

use crate::queries::family;
use crate::{MAIN, command, graph, rows, show};

const GRANDCHILD: &str = "session://agent/claude-code/c%2F%25";

#[test]
fn context_comes_first_and_evidence_in_order_of_time() {
    let mut graph = family();
    let read = &graph.edges(GRANDCHILD, Direction::Out, "READ_FILE")[0];
    let file = &graph.fs_activity(GRANDCHILD, Some(FileOp::Read), "npmrc")[0];
    let steps = [
        step(&graph.edges(MAIN, Direction::Out, "HTTP_REQUEST")[0], "Upload", "", None),
        step(read, "Read", "a token", Some(file)),
        step(&rows(&mut graph, "CONNECTS")[0], "Fetch", "", None),
    ];
    assert_eq!(
        show(
            &graph.finish_chain(MAIN, &steps.map(Result::unwrap)),
            "kind stage_id to from_path to_path"
        ),
        [
            "RUNS - @main dev claude-code",
            "SPAWNED - @b claude-code claude-code",
            "SPAWNED - @c%2F%25 claude-code claude-code",
            "CONNECTS Fetch host://tcp:a.example:443 claude-code a.example:443",
            "READ_FILE Read ~/.npmrc claude-code ~/.npmrc",
            "HTTP_REQUEST Upload https://a.example claude-code https://a.example",
        ]
    );
}

#[test]
fn a_row_is_a_step_and_is_not_repeated_as_context() {
    let mut graph = family();
    let steps = ["SPAWNED", "READ_FILE"]
        .map(|kind| step(&rows(&mut graph, kind)[0], "x", "", None).unwrap());
    assert_eq!(
        show(&graph.finish_chain(MAIN, &steps), "kind stage_id from to"),
        ["RUNS - user://dev @main", "SPAWNED x @main @b", "READ_FILE x @b /work/shop/notes"]
    );
    assert_eq!(step(&graph.session(MAIN).unwrap(), "", "", None), Err(NotAStep));
    assert_eq!(step(&Fields::new(), "", "", None), Err(NotAStep));
}

#[test]
fn a_file_edge_expands_to_its_newest_files() {
    for (files, last) in [(25, "/1 1 -"), (30, "/6 6 5")] {
        let mut graph = graph((1..=files).map(|number| command(&format!("cat /{number}"))));
        let read = step(&graph.edges(MAIN, Direction::Out, "READ_FILE")[0], "Read", "", None);
        let chain = show(&graph.finish_chain(MAIN, &[read.unwrap()])[1..], "to ts omitted");
        assert_eq!((chain.len(), &*chain[24]), (25, last));
        assert_eq!(chain[0], format!("/{files} {files} -"));
    }
}
