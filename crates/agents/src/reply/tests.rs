//! Replies of every agent, written and read back.

use super::*;
use crate::{AGENTS, CLAUDE, CODEX, GEMINI, WINDSURF};

#[test]
fn every_reply_is_read_back_as_it_was_meant() {
    let message = "say \"no\" é";
    for agent in AGENTS {
        let (block, ask) = (Answer::Block(message.into()), Answer::Ask(message.into()));
        for (reply, answer) in [
            (Reply::Allow, Answer::Allow),
            (Reply::Ask(message), if agent.can_ask { ask } else { block.clone() }),
            (Reply::Block(message), block),
        ] {
            for notice in [None, Some("for the person")] {
                let mut response = agent.render(Phase::PreTool, reply, notice);
                agent.attach(&mut response, "a record\n");
                assert_eq!(agent.read_reply(&response).as_ref(), Some(&answer), "{}", agent.id);
            }
        }
    }
}

#[test]
fn another_dialect_or_a_failure_is_no_reply() {
    let block = |agent: &Agent| agent.render(Phase::PreTool, Reply::Block("no"), None);
    assert_eq!(GEMINI.read_reply(&block(&CLAUDE)), None);
    assert_eq!(WINDSURF.read_reply(&block(&GEMINI)), None);
    assert_eq!(CODEX.read_reply(&CLAUDE.render(Phase::PreTool, Reply::Ask("sure?"), None)), None);
    for agent in AGENTS {
        for (stdout, exit_code) in [("", 127), ("", 2), ("a log line", 0), ("[]", 0)] {
            let response = Response { stdout: stdout.into(), stderr: String::new(), exit_code };
            assert_eq!(agent.read_reply(&response), None, "{}", agent.id);
        }
    }
}

#[test]
fn allow_is_silent_unless_the_person_must_hear_something() {
    assert_eq!(CLAUDE.render(Phase::PreTool, Reply::Allow, None), Response::default());
    let response = CLAUDE.render(Phase::PreTool, Reply::Allow, Some("the guard is failing"));
    assert_eq!(response.stdout, "{\"systemMessage\":\"the guard is failing\"}\n");
}

#[test]
fn an_agent_that_would_read_standard_error_is_given_an_empty_object() {
    let mut response = GEMINI.render(Phase::PreTool, Reply::Allow, None);
    GEMINI.attach(&mut response, "");
    assert_eq!(response, Response::default());
    GEMINI.attach(&mut response, "{\"decision\":\"deny\"}\n");
    assert_eq!(response.stdout, "{}\n");
}

#[test]
fn a_reply_is_one_line_with_no_carriage_return() {
    for agent in AGENTS {
        let response = agent.render(Phase::PreTool, Reply::Block("a\rb"), Some("c\r\nd"));
        let text = response.stdout + &response.stderr;
        assert_eq!(text.find(['\r', '\n']), Some(text.len() - 1), "{}", agent.id);
        assert!(text.ends_with('\n'));
    }
}

#[test]
fn only_a_call_that_has_not_run_and_some_prompts_can_be_blocked() {
    for agent in AGENTS {
        for &phase in Phase::ALL {
            let [block, allow] =
                [Reply::Block("no"), Reply::Allow].map(|reply| agent.render(phase, reply, None));
            let stops =
                phase == Phase::PreTool || phase == Phase::PromptSubmit && agent.stops_prompts;
            assert_eq!(block != allow, stops, "{} {phase}", agent.id);
        }
    }
}

#[test]
fn only_agents_whose_prompt_denies_when_unattended_ask() {
    let asking = AGENTS.iter().filter(|agent| agent.can_ask).map(|agent| agent.id);
    assert_eq!(asking.collect::<Vec<_>>(), ["claude", "copilot", "qwen"]);
}
