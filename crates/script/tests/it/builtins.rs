//! The dialect, and the builtins that need nothing from the host.

use picket_script::META_KEYS;
use serde_json::{Value, json};

use crate::{Host, command};

#[test]
fn the_dialect_has_what_scripts_rely_on() {
    Host::new().gives(&[
        ("{x: x * x for x in range(4) if x % 2}", "{1: 1, 3: 9}"),
        ("'a' if any([x > 1 for x in [1, 2]]) else 'b'", "'a'"),
        (r"r'\d' + '%s %d' % ('a', 2) + '{}'.format(3)", r"'\\da 23'"),
        ("sorted(set([3, 1, 3]), key=lambda x: -x)", "[3, 1]"),
        ("list('ab'.elems()), list('ab'.elem_ords())", "['a', 'b'], [97, 98]"),
        ("'.elem_ords', str(1 << 70)", "'.elem' + '_ords', '1180591620717411303424'"),
    ]);
    Host::new().raises(&[("'%.2f' % 1.0", "format"), ("[c for c in 'ab']", "not supported")]);
}

#[test]
fn a_renamed_method_moves_no_error() {
    let source = "a = ['a'.elem_ords(), 'b'.elem_ords(), {}['k']]";
    assert_eq!(Host::new().failure(source).place.unwrap().offset, source.find('{').unwrap());
}

#[test]
fn meta_has_every_key_and_subject_is_made_from_it() {
    let mut host = Host::new();
    host.run.groups = vec!["Sales, East".into(), "Temps".into()];
    host.gives(&[("len(meta), meta['port']", &format!("{}, ''", META_KEYS.len()))]);
    host.see(&command("ls")).with("header_x-trace", "7").gives(&[
        ("meta['command'], meta['tool_name'], meta['event_ts']", "'ls', 'Bash', '1000000000'"),
        ("meta['header_x-trace'], meta['actor_groups']", "'7', 'Sales, East,Temps'"),
        (
            "subject",
            "{'session': 'session://agent/claude-code/main', 'owner': 'user://dev', \
             'program': 'claude-code', 'source': 'hook', 'device': 'laptop', 'actor': {'id': 'dev', \
             'kind': 'user', 'name': 'dev', 'email': '', 'groups': ['Sales, East', 'Temps']}}",
        ),
    ]);
    host.raises(&[
        ("meta['host'] = 'x'", "Immutable"),
        ("subject['actor']['groups'].append('Admins')", "Immutable"),
    ]);
}

#[test]
fn runs_share_nothing() {
    let (mut host, source) =
        (Host::new(), "seen = []\nseen.append(1)\nprint(seen)\nresult = 'allow'");
    assert_eq!([host.end(source).output, host.end(source).output], ["[1]", "[1]"]);
    host.raises(&[("seen", "not defined")]);
}

#[test]
fn patterns_are_re2() {
    let mut host = Host::new();
    host.gives(&[
        ("re.match('b+', 'bbc'), re.match('b+', 'abb')", "True, False"),
        (r"re.find(r'a(\d+)', 'xa12 a3'), re.find('z', 'a')", "'a12', None"),
        (
            r"re.find_all(r'\d', '1 2 ٣ 4'), re.find_all(r'\d', '123', n=2)",
            "['1', '2', '4'], ['1', '2']",
        ),
        ("re.find_all('a*', 'baac'), re.find_all('a', 'a', 0)", "['', 'aa', ''], []"),
        (r"re.find(r'[a&&b]\Q(.\E', 'x&(.'), re.find_all(r'x|\B', 'abx')", "'&(.', ['', 'x']"),
        (
            "re.split(', *', 'a, b,c,'), re.split(',', 'a,b,c', 2)",
            "['a', 'b', 'c', ''], ['a', 'b,c']",
        ),
        ("re.split('', 'aé'), re.split(',', ''), re.split(',', 'a', 0)", "['a', 'é'], [''], []"),
        (r"re.replace(r'(\w+)@(?P<at>\w+)', 'a@b c@d', '${at}:$1$$')", "'b:a$ d:c$'"),
        ("re.replace('((a)|(?:b(c)))+', 'abc', '$1,$2,$3,$4,$0')", "'bc,a,c,,abc'"),
        (r"re.replace(r'[(][]()](?i)(x)\((a){0}(b)', '()X(B', '$1$2$3')", "'XB'"),
        (r"re.replace(r'([[:alpha:])]+?)(?U:(b+))\Q)', 'a)bb)', '$2$1')", "'bba)'"),
        ("re.compile('a+').pattern, re.compile('a+').match('ba')", "'a+', False"),
        ("re.compile('a+').find('baa'), re.compile('a').find_all('aa', 1)", "'aa', ['a']"),
        (
            "re.compile('a').split('bab'), re.compile('(a)').replace('ba', '$1$1')",
            "['b', 'b'], 'baa'",
        ),
        ("re.find(s='ab', pattern='b')", "'b'"),
    ]);
    host.raises(&[("re.find('a(?=b)', '')", "look-around"), ("re.compile('(')", "has no `)`")]);
}

#[test]
fn json_keeps_order_and_every_digit() {
    let mut host = Host::new();
    host.gives(&[
        (
            "json.encode({'b': [1, 2.5, None, True], 3: ('é',)})",
            r#"'{"b":[1,2.5,null,true],"3":["é"]}'"#,
        ),
        (
            r#"json.decode(' {"b": 1e2, "a": [-3, "x\\n", false]} ')"#,
            r"{'b': 100.0, 'a': [-3, 'x\n', False]}",
        ),
        ("json.decode(json.encode(-(1 << 90) - 1)) == -(1 << 90) - 1", "True"),
        (r#"json.decode('{"a": 1, "a": 2}'), len(json.decode('"\\ud83d"'))"#, "{'a': 2}, 1"),
        (
            r#"json.indent('{"b":[1,{}],"a":"[,"}')"#,
            r#"'{\n\t"b": [\n\t\t1,\n\t\t{}\n\t],\n\t"a": "[,"\n}'"#,
        ),
        ("json.indent('[1]', prefix='>', indent=' ')", r"'[\n> 1\n>]'"),
    ]);
    host.raises(&[
        ("json.decode('{')", "invalid JSON"),
        ("json.indent('[1,]')", "invalid JSON"),
        ("json.decode('[' * 100000 + ']' * 100000)", "over 128 deep"),
        ("json.encode(len)", "not supported"),
    ]);
}

#[test]
fn any_json_survives_decoding_encoding_and_indenting() {
    fn value(random: &mut fastrand::Rng, depth: u8) -> Value {
        let text = |random: &mut fastrand::Rng| -> String {
            (0..3).map(|_| random.choice(['"', '\\', '[', ',', ' ', '\n', '𝄞']).unwrap()).collect()
        };
        match random.u8(..if depth == 0 { 3 } else { 6 }) {
            0 => json!(random.i64(..)),
            1 => json!(text(random)),
            2 => json!(random.bool().then_some(true)),
            3 => (0..random.u8(..4)).map(|_| (text(random), value(random, depth - 1))).collect(),
            _ => (0..random.u8(..4)).map(|_| value(random, depth - 1)).collect(),
        }
    }
    let (mut host, mut random) = (Host::new(), fastrand::Rng::with_seed(2));
    let source = "print(json.indent(json.encode(json.decode(meta['content'])), indent='  '))\nresult = 'allow'";
    for _ in 0..300 {
        let value = value(&mut random, 3);
        assert_eq!(
            host.with("content", &value.to_string()).end(source).output,
            format!("{value:#}")
        );
    }
}

#[test]
fn scans_fail_without_raising_while_there_is_no_scanner() {
    let mut host = Host::new();
    host.gives(&[
        (
            "scan_prompt('hello', scan_type='t', identifier='i')",
            "{'allowed': True, 'label': 'error', 'confidence': 0.0, 'reason': '', \
             'error': 'no scanner is set up', 'model': ''}",
        ),
        (
            "[llm_call('a', 'judge it', model='m')[k] for k in ['allowed', 'label']]",
            "[True, 'error']",
        ),
        ("system_one({}, [])", "{'answers': {}, 'model': '', 'error': 'not configured'}"),
    ]);
    host.raises(&[("llm_call('a', '')", "needs an instruction")]);
}
