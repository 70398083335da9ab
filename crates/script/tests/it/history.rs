//! The builtins that read the graph, and kill chains.

use picket_script::LIMITS;

use crate::{Host, MAIN, command, delegated, show};

fn host() -> Host {
    let mut host = Host::new();
    host.see(&command("cat /srv/a.txt /srv/b.txt"));
    host.see(&delegated("curl https://docs.example/start"));
    host.see(&command("rm /srv/c.txt"));
    host
}

#[test]
fn sessions_are_found_by_id_by_dict_and_by_default() {
    host().gives(&[
        ("session()['id'], session()['aliases']", &format!("'{MAIN}', []")),
        ("session(session()) == session(id=meta['session'])", "True"),
        ("session('session://agent/x/y'), session(session()['parent'])", "None, None"),
        ("[s['name'] for s in children()], children('nothing')", "['scout'], []"),
        ("[s['name'] for s in lineage(session=children()[0])]", "['scout', 'claude-code']"),
        ("len(sessions()), len(sessions(limit=1)), sessions(agent=False)", "2, 1, []"),
        ("len(sessions('user://dev', 'program://claude-code', True, True, 'hook', 'laptop'))", "2"),
        ("[s['name'] for s in sessions(since_ns=3000000000)]", "['claude-code']"),
        ("[p['id'] for p in programs(agent=True)]", "['program://claude-code']"),
    ]);
}

#[test]
fn rows_files_nodes_and_edges_are_dicts_of_strings() {
    host().gives(&[
        ("[r['ts'] for r in events('TOOL_CALL')]", "['3000000000', '2000000000', '1000000000']"),
        ("len(events('TOOL_CALL', session())), len(events(limit=2))", "2, 2"),
        ("len(events('TOOL_CALL', since_ns='2000000000', until_ns=2000000000))", "1"),
        (
            "[r['host'] for r in events('CONNECTS', target_sub='docs', program_sub='code')]",
            "['docs.example']",
        ),
        (
            "[events(**{k: 'x'}) for k in ['owner', 'program', 'source', 'target', 'callid']]",
            "[[]] * 5",
        ),
        ("fs_activity(None, 'READ', 'A.TXT srv')", "[{'path': '/srv/a.txt', 'ts': '1000000000'}]"),
        (
            "len(fs_activity()), len(fs_activity('filesystem://' + meta['session'], 'delete'))",
            "3, 1",
        ),
        ("[n['host'] for n in graph(type='URL')], graph('Nothing')", "['docs.example'], []"),
        (
            "node(meta['session'])['aliases'], node('user://dev')['_type'], node('x')",
            "[], 'User', None",
        ),
        ("[e['count'] for e in edges(meta['session'], dir='out', kind='READ_FILE')]", "['2']"),
        ("[e['kind'] for e in edges(meta['session'], 'in')], edges('x')", "['RUNS'], []"),
        ("'provider' in schema()['nodes']['LLM'], 'to' in schema()['edges']['RUNS']", "True, True"),
    ]);
}

#[test]
fn a_wrong_argument_raises_rather_than_finding_nothing() {
    host().raises(&[
        ("edges(meta['session'], dir='outward')", "`in`, `out`, `both`"),
        ("fs_activity(op='READ_FILE')", "`READ`"),
        ("session(7)", "an id or a session dict"),
        ("events(since_ns='today')", "not a time"),
        ("search('password', topK=3)", "no search index"),
        ("search_in('e1', 'password')", "no search index"),
        ("step({'id': 'x'})", "needs an edge"),
        ("step(events()[0], activity=fs_activity())", "one entry"),
        ("new_chain().append('x')", "what `step` returns"),
        ("len(new_chain())", "not supported"),
    ]);
}

#[test]
fn a_run_without_a_session_needs_a_root() {
    let mut host = host();
    host.with("session", "").gives(&[
        ("session(), lineage(), children(), fs_activity()", "None, [], [], []"),
        ("bool(new_chain(root=sessions()[0]))", "False"),
    ]);
    host.raises(&[("new_chain()", "needs a `root`")]);
}

#[test]
fn a_chain_gets_its_context_its_order_and_its_files() {
    let outcome = host().outcome(
        "trail = new_chain()
trail.append(step(events('HTTP_REQUEST')[0], 'Fetch', 'a page'))
trail.append(step(edges(meta['session'], 'out', 'READ_FILE')[0], stage_id='Read'))
result = {'action': 'block' if trail else 'allow', 'chain': trail}",
    );
    let wanted = [
        "RUNS dev claude-code -",
        "SPAWNED claude-code scout -",
        "READ_FILE claude-code /srv/b.txt Read",
        "READ_FILE claude-code /srv/a.txt Read",
        "HTTP_REQUEST scout https://docs.example Fetch",
    ];
    assert_eq!(show(&outcome.chain, "kind from_path to_path stage_id"), wanted);
}

#[test]
fn a_long_chain_is_cut_and_keeps_its_verdict() {
    let outcome = host().outcome(
        "trail, last = new_chain(), step(events('TOOL_CALL')[0])
[trail.append(last) for _ in range(1000)]
result = {'action': 'block', 'chain': trail}",
    );
    assert_eq!(outcome.chain.len(), 1 + LIMITS.chain_steps);
    assert_eq!(outcome.chain[LIMITS.chain_steps]["omitted_steps"], "744");
}
