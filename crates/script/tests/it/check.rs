//! What is found without running a script.

use picket_script::{Problem, ProblemKind};

use crate::Host;

fn in_function(body: &str) -> String {
    format!("def run():\n  {}\nresult = run()\n", body.replace('\n', "\n  "))
}

/// Each problem as its level, its code, the text that it points at and its help.
fn problems(host: &mut Host, source: &str) -> Vec<String> {
    let line = |problem: &Problem| {
        let it = problem.diagnostic();
        format!("{} {} <{}> {}", it.level, it.code, &source[it.span], it.help.unwrap_or_default())
    };
    host.worker.check(source).unwrap().problems.iter().map(line).collect()
}

#[test]
fn each_habit_from_python_is_refused_with_what_to_write() {
    let mut host = Host::new();
    let bodies = [
        ("return any(x for x in [1])", "no generators"),
        ("return 60_000", "without `_`"),
        ("return 'a' 'b'", "with `+`"),
        ("return ('a'\n  'b')", "with `+`"),
        ("return f'{meta}'", "no f-strings"),
        ("while True:\n  pass", "range(n)"),
        ("try:\n  pass", "`error` key"),
        ("import os", "imported"),
        ("class A:\n  pass", "no classes"),
        ("return session() is None", "`==`"),
    ];
    let tops = [
        ("for x in []:\n  pass", "def run"),
        ("if True:\n  pass", "def run"),
        ("load('a', 'b')", "imported"),
    ];
    let bodies = bodies.map(|(body, help)| (in_function(body), help));
    for (source, help) in bodies.into_iter().chain(tops.map(|(it, help)| (it.into(), help))) {
        let found = problems(&mut host, &source);
        assert!(
            matches!(&found[..], [it] if it.starts_with("error script-syntax") && it.contains(help)),
            "{source}{found:?}"
        );
        assert!(host.failure(&source).message.contains(help), "{source}");
    }
}

#[test]
fn each_problem_is_named_at_its_place() {
    let mut host = Host::new();
    for (body, wanted) in [
        ("return sesion()", "error undefined-name <sesion> did you mean `session`?"),
        ("return [x for x in []] + [x]", "error undefined-name <x> "),
        ("proc_instance(1)", "error removed-api <proc_instance> use `session()`"),
        ("proc_lineage(1)", "error removed-api <proc_lineage> use `lineage()`"),
        ("query_events(actor_pid=1)", "error removed-api <query_events> use `events(session"),
        ("netzilo['user']", "error removed-api <netzilo> use `subject`"),
        ("meta.get('caller_pid')", "error removed-api <'caller_pid'> use `session()`"),
        ("events(actor_path='a')", "error removed-api <actor_path='a'> use `program=`"),
        ("events()[0]['parent_pid']", "error removed-api <'parent_pid'> use `parent_session`"),
        ("graph(type='Process')", "error removed-api <'Process'> use `sessions(agent=True)`"),
        ("'Peer' == node('a')['_type']", "error removed-api <'Peer'> use `sessions("),
        ("new_chain('process://1')", "error removed-api <'process://1'> use `session://`"),
        (
            "edges('a', kind='EXECUTE_PROCESS')",
            "error removed-api <'EXECUTE_PROCESS'> use `SPAWNED`",
        ),
        ("me = meta['agent_name']\nedges(me)", "error removed-api <me> use `meta[\"session\"]`"),
        (
            "node('filesystem:///bin/sh')",
            "error removed-api <'filesystem:///bin/sh'> use `fs_activity",
        ),
        ("search_in('a$READ', 'b')", "error removed-api <'a$READ'> use `fs_activity"),
        ("lineage = lineage()", "error shadowed-builtin <lineage> give it another name"),
        ("n = len([])\nlen = 1", "error shadowed-builtin <len> "),
        ("[node for node in graph()]", "warning shadowed-builtin <node> "),
        ("meta['comand']", "warning unknown-meta-key <'comand'> did you mean `command`?"),
        ("return 'block' if events() else 'allow'", "warning missing-chain <'block'> gather"),
    ] {
        let found = problems(&mut host, &in_function(body));
        assert!(matches!(&found[..], [it] if it.starts_with(wanted)), "{body}: {found:?}");
    }
    assert!(problems(&mut host, "def run():\n  pass")[0].starts_with("error no-result"));
}

#[test]
fn sound_scripts_have_no_problem() {
    let mut host = Host::new();
    for body in [
        "return 'block' if meta['header_x'] == meta['agent_name'] else 'allow'",
        "return dict(action='block', chain=new_chain(sessions()[0]))",
        "dir, type = 'out', 'Process'\nreturn [dir, type, '$README', 'filesystem://' + meta['session']]",
        "return json.decode(meta['content'])['parent_path']",
        "def inner(a, b=meta, *c, **d):\n  return [a, b, c, d, later]\nlater = 1\nreturn inner",
        "return {k: (lambda z: z + w)(v) for k, v in [] for w in v if w}",
        "for i, (j, k) in []:\n  k[i] += j",
    ] {
        let source = in_function(body);
        assert_eq!(problems(&mut host, &source), [""; 0], "{body}");
        assert_eq!(problems(&mut host, &source.replace('\n', "\r\n")), [""; 0], "{body}");
    }
}

#[test]
fn only_what_can_never_run_stops_a_script_from_loading() {
    let mut host = Host::new();
    host.outcome("def unused():\n  events = events('EXECUTE_PROCESS')\nresult = 'allow'");
    let failure = host.failure("def unused():\n  proc_lineage()\nresult = 'allow'");
    assert_eq!(failure.to_string(), "script:2:3: `proc_lineage` has been removed; use `lineage()`");
}

#[test]
fn the_history_that_a_script_names_gives_its_capabilities() {
    let source =
        in_function("return [fs_activity(), events('CONNECTS'), edges('a', 'in', 'TOOL_RESULT')]");
    let needs = Host::new().worker.check(&source).unwrap().needs;
    assert_eq!(Vec::from_iter(needs), ["connect", "file_activity", "tool"]);
}

/// The check has a resolver of its own, and Starlark's is the second opinion.
#[test]
fn any_text_is_checked_and_the_check_misses_no_undefined_name() {
    const PARTS: [&str; 22] = [
        "a",
        "b",
        "a",
        " = ",
        "1",
        "\n",
        "\n",
        "def a(b):\n  ",
        "return ",
        "lambda b: ",
        "[a for a in b]",
        "[b for a in []]",
        "(",
        ")",
        " + ",
        ", ",
        "'é",
        "'",
        ".elem_ords",
        "meta",
        "\t",
        "result = a\n",
    ];
    let (mut host, mut random, mut ran) = (Host::new(), fastrand::Rng::with_seed(3), 0);
    for _ in 0..3_000 {
        let source: String = (0..random.usize(..7)).map(|_| PARTS[random.usize(..22)]).collect();
        let problems = host.worker.check(&source).unwrap().problems;
        assert!(
            problems.iter().all(|it| source.get(it.span.clone()).is_some()),
            "{source}: {problems:?}"
        );
        if problems.iter().all(|it| it.kind == ProblemKind::NoResult) {
            let failure = host.end(&source).result.err().map(|it| it.message).unwrap_or_default();
            assert!(
                !failure.contains("not found") && !failure.contains("worker"),
                "{source}: {failure}"
            );
            ran += 1;
        }
    }
    assert!(ran > 300);
}
