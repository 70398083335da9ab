//! What holds whatever the arguments are: no panic, no unpaid work, and the plain answer.

use fastrand::Rng;

use super::*;

fn any_value(rng: &mut Rng, depth: usize) -> Value<'static> {
    let ints = [i64::MIN, -1, 0, 1, 2, 3, i64::MAX];
    let doubles = [f64::NAN, f64::NEG_INFINITY, -0.0, 1.0, 0.5, f64::MAX];
    let parts = ["", "a", "é", "😀", "/", "..", "%", "%s", "%.3e", "1", "h", "-", ":", "(", "UTC"];
    match rng.usize(..if depth == 0 { 12 } else { 16 }) {
        0 => rng.choice([Value::Null, Value::Bool(true), Value::Type(Kind::Map)]).unwrap(),
        1..=3 => Value::Int(rng.choice(ints).unwrap()),
        4 => Value::Uint(rng.choice(ints).unwrap().cast_unsigned()),
        5 => Value::Double(rng.choice(doubles).unwrap()),
        6 => Value::Duration(SignedDuration::from_nanos(rng.choice(ints).unwrap())),
        7 => utc(rng.choice(["0001-01-01T00:00", "9999-12-31T23:59:59.9"]).unwrap()),
        8 => rng.choice([Value::Bytes(b"a"), Value::Bytes(b"\xff"), argument("a")]).unwrap(),
        9..=11 => Value::Text(some_of(rng, &parts, 4).concat().leak()),
        12 => map_of([(rng.choice(parts).unwrap(), any_value(rng, depth - 1))]),
        _ => list((0..rng.usize(..5)).map(|_| any_value(rng, depth - 1))),
    }
}

fn some_of(rng: &mut Rng, parts: &[&'static str], most: usize) -> Vec<&'static str> {
    (0..rng.usize(..=most)).map(|_| *rng.choice(parts).unwrap()).collect()
}

#[test]
fn every_function_has_a_value_for_some_arguments_and_panics_on_none() {
    let mut rng = Rng::with_seed(1);
    let mut pool: Vec<_> = (0..500).map(|_| any_value(&mut rng, 2)).collect();
    pool.extend([Value::Text("1h"), Value::Text("UTC")]);
    // `slice` needs two places in one list, which chance alone seldom gives.
    pool.extend([Value::Int(0); 60]);
    pool.extend([Value::Record(Record::Effect(Box::leak(Box::default()))); 20]);
    for &function in Function::ALL {
        let arena = Arena::new();
        let gives_value = |_: &usize| {
            let arguments = [(); MAX_ARGUMENTS].map(|()| *rng.choice(&pool).unwrap());
            function.call(&arguments[..rng.usize(..=MAX_ARGUMENTS)], &Meter::new(&arena)).is_ok()
        };
        assert_ne!((0..20_000).filter(gives_value).count(), 0, "{function}");
    }
}

#[test]
fn distinct_agrees_with_comparing_every_pair() {
    let (mut rng, arena) = (Rng::with_seed(2), Arena::new());
    let meter = Meter::new(&arena);
    for _ in 0..300 {
        let items: Vec<_> = (0..rng.usize(..40)).map(|_| any_value(&mut rng, 1)).collect();
        let mut firsts = Vec::new();
        for &item in &items {
            if !firsts.iter().any(|&first| equal(first, item, &meter).unwrap()) {
                firsts.push(item);
            }
        }
        check(Function::Distinct, &[list(items)], Ok(list(firsts)), "distinct");
    }
}

#[test]
fn the_budget_bounds_time_and_memory() {
    let long = Value::Text("a".repeat(1 << 20).leak());
    let many = list(vec![long; 1 << 12]);
    // A few bytes that stand for 2^60 items.
    let shared = (0..60).fold(Value::Int(1), |inner, _| list([inner, inner]));
    let million = Value::List(List::Range(0, 1_000_000));
    let cases = [
        (Function::Replace, vec![long, Value::Text("a"), long]),
        (Function::Join, vec![many]),
        (Function::Sort, vec![many]),
        (Function::Sort, vec![million]),
        (Function::Distinct, vec![many]),
        (Function::Add, vec![million, million]),
        (Function::Equal, vec![shared, shared]),
        (Function::In, vec![shared, list([shared])]),
        (Function::Flatten, vec![shared, Value::Int(100)]),
        (Function::Format, vec![Value::Text("%s"), shared]),
    ];
    for (function, arguments) in cases {
        let arena = Arena::new();
        let fault = function.call(&arguments, &Meter::new(&arena)).err();
        assert_eq!(fault, Some(Fault::Budget), "{function}");
        assert!(arena.allocated_bytes() < 100 << 20, "{function}");
    }
}

#[test]
fn deep_values_are_refused() {
    let deep = (0..100_000).fold(EMPTY, |inner, _| list([inner]));
    table! {
        Equal(deep, deep) => Fault::Nesting,
        Flatten(deep, i64::MAX) => Fault::Nesting,
        Format("%s", deep) => Fault::Nesting,
    }
}

#[test]
fn long_input_takes_linear_work() {
    let text = |text: String| Value::Text(text.leak());
    let numbers = Value::List(List::Range(0, 100_000));
    let long_id = format!("/proc/{}x", "1".repeat(500_000));
    table! {
        CanonicalPath(text("/proc/self/root".repeat(200_000) + "/etc")) => "/etc",
        CanonicalPath(text(long_id.clone() + &"/root/..".repeat(100_000))) => text(long_id),
        Distinct(numbers) => numbers,
    }
}

#[test]
fn the_usual_calls_make_nothing() {
    let (path, items) = (Value::Text("/home/a/.ssh/id"), ["a", "b"].value().unwrap());
    let calls = [
        (Function::CanonicalPath, &[path][..]),
        (Function::LowerAscii, &[path]),
        (Function::Substring, &[path, Value::Int(3)]),
        (Function::Replace, &[path, Value::Text("\\"), Value::Text("/")]),
        (Function::Slice, &[items, Value::Int(1), Value::Int(2)]),
        (Function::Add, &[items, EMPTY]),
        (Function::Range, &[Value::Int(1_000)]),
    ];
    let arena = Arena::new();
    for (function, arguments) in calls {
        function.call(arguments, &Meter::new(&arena)).unwrap();
        assert_eq!(arena.allocated_bytes(), 0, "{function}");
    }
}

/// Rewrites the leftmost thing that can be, until there is none.
fn slow_canonical(path: &str) -> String {
    let mut segments: Vec<_> = path.split('/').collect();
    let first = segments.remove(0);
    if segments.is_empty() || segments.iter().any(|segment| segment.contains('$')) {
        return path.to_owned();
    }
    let is_absolute = matches!(first, "" | "--in=");
    let needless = |start: &[&str]| match *start {
        [.., "" | "."] => Some(1),
        [".."] if is_absolute => Some(1),
        [.., folder, ".."] if folder != ".." => Some(2),
        ["proc", "self" | "7", "root"] | ["proc", "self" | "7", "task", "self" | "7", "root"] => {
            is_absolute.then_some(start.len())
        }
        _ => None,
    };
    while let Some(cut) =
        (0..=segments.len()).find_map(|end| Some(end - needless(&segments[..end])?..end))
    {
        segments.drain(cut);
    }
    if segments.is_empty() && !is_absolute {
        return first.to_owned();
    }
    format!("{first}/{}", segments.join("/"))
}

#[test]
fn canonical_paths_are_stable_and_agree_with_the_slow_way() {
    let firsts = ["", "", "", "--in=", "~", "$HOME", ".", ".."];
    let segments = [
        "",
        ".",
        "..",
        "..",
        ".a",
        "é",
        "proc",
        "self",
        "7",
        "task",
        "root",
        "root",
        "proc/7",
        "proc/self/root",
        "proc/self/task/7",
        "a$",
    ];
    let (mut rng, arena) = (Rng::with_seed(3), Arena::new());
    for _ in 0..20_000 {
        let meter = Meter::new(&arena);
        let mut path = some_of(&mut rng, &segments, 8);
        path.insert(0, rng.choice(firsts).unwrap());
        let path = path.join("/");
        let clean = path::canonical(&path, &meter).unwrap();
        assert_eq!(clean, slow_canonical(&path), "{path}");
        assert_eq!(path::canonical(clean, &meter), Ok(clean), "{path}");
    }
}
