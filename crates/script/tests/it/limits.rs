//! Scripts that do not end by themselves. Each is stopped, with its place, and the next one runs.

use std::time::Duration;

use picket_script::{Action, Failure};

use crate::{Host, line};

/// The body's first line is the script's second. `n` hides a number from constant folding.
#[track_caller]
fn failure(host: &mut Host, body: &str) -> Failure {
    let body = body.replace('\n', "\n  ");
    let failure =
        host.failure(&format!("def run(n):\n  {body}\nresult = run(len(meta['rule_id']))"));
    host.run.time = picket_script::LIMITS.event_time;
    assert_eq!(host.outcome("result = 'block'").action, Action::Block);
    failure
}

#[test]
fn too_many_steps_are_a_timeout() {
    let failure = failure(&mut Host::new(), "for i in range(2000000000):\n  pass");
    assert!(failure.is_timeout && failure.message.contains("10000000 steps"), "{failure}");
    assert_eq!(line(&failure), 2);
}

#[test]
fn time_ends_a_slow_loop_and_a_single_long_call() {
    let mut host = Host::new();
    host.outcome("result = 'allow'");
    for body in [
        "n += 1\n[max(range(n * 100000)) for _ in range(1000000)]",
        "n += 1\nmax(range(n * 700000000))",
    ] {
        host.run.time = Duration::from_millis(500);
        let failure = failure(&mut host, body);
        assert_eq!((failure.is_timeout, &*failure.message), (true, "the script ran out of time"));
        // On a busy machine the host's own deadline may come first, and that knows no place.
        assert!(failure.place.is_none_or(|place| place.line == 3), "{failure}");
    }
}

#[test]
fn calls_go_a_hundred_deep() {
    let mut host = Host::new();
    let source = |depth| {
        format!("def down(n):\n  return down(n - 1) if n else 'block'\nresult = down({depth})")
    };
    assert_eq!(host.outcome(&source(99)).action, Action::Block);
    let failure = host.failure(&source(100));
    assert_eq!(failure.to_string(), "script:2:10: calls or values are over 100 deep");
}

#[test]
fn every_way_of_using_up_memory_is_an_error() {
    let mut host = Host::new();
    for (body, wanted) in [
        ("n += 0\nreturn 'a' * (n * 500000000)", 3),
        ("n += 0\nreturn 'abcd' * (n * 1000000000)", 3),
        ("text = 'a' * n\nfor _ in range(64):\n  text += text", 4),
        ("n += 0\nreturn ['a' * 1000 + str(i) for i in range(n * 1000000)]", 3),
        ("n += 0\nreturn list(range(n * 1000000000))", 3),
        ("n += 0\nreturn [dict(zip(range(99), range(99))) for i in range(n * 1000000)]", 3),
    ] {
        let failure = failure(&mut host, body);
        assert_eq!(failure.message, "the script needs over 64 MiB of memory", "{body}");
        assert_eq!((failure.is_timeout, line(&failure)), (false, wanted), "{body}");
    }
}

#[test]
fn a_huge_constant_is_blamed_on_its_function() {
    let source = "A = 1\ndef one():\n  pass\ndef two():\n  return 'a' * 900000000\nresult = two()";
    assert_eq!(line(&Host::new().failure(source)), 4);
}

#[test]
fn a_large_event_does_not_count_as_the_scripts_memory() {
    let mut host = Host::new();
    host.with("content", &"ab ".repeat(5 << 20));
    host.gives(&[(
        "len(meta['content'].upper()), re.find('c', meta['content'])",
        "15 << 20, None",
    )]);
}

#[cfg(unix)]
#[test]
fn an_overflowing_stack_is_an_error() {
    let mut host = Host::new();
    let failure =
        failure(&mut host, "x = []\nfor _ in range(n * 200000):\n  x = [x]\nreturn str(x)");
    assert_eq!(
        failure.to_string(),
        "script:5:3: the script's values or expressions are nested too deeply"
    );
    let brackets = format!("result = {}{}", "[".repeat(100_000), "]".repeat(100_000));
    assert!(host.failure(&brackets).message.contains("nested too deeply"));
    assert!(host.worker.check(&brackets).unwrap_err().message.contains("nested too deeply"));
}

#[test]
fn a_huge_script_is_refused() {
    assert!(Host::new().failure(&"x = 1\n".repeat(50_000)).message.contains("over 256 KiB"));
}
