//! Has a worker run scripts, and outlives whatever becomes of it; start at [`Worker`].
//!
//! A worker ends a script itself when it can, since it knows the place. The deadline here is for one
//! that cannot: killing it closes its pipes, which ends any read or write that waits for it.

use std::borrow::Cow;
use std::fmt::Write;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use picket_event::text::preview;
use picket_history::Graph;
use picket_records::mask;

use crate::answers::{Answers, Extras};
use crate::process::Process;
use crate::protocol::{Cause, GRACE, Job, LastWords, Message, Question, Reply, VERSION};
use crate::{Action, Checked, Ending, Failure, LIMITS, Run, Stores};

/// The name of the worker's executable, which is installed beside `picket`.
pub const EXECUTABLE: &str = "picket-script";
/// The most that a run takes beyond [`Run::time`], if the host's own answers are prompt.
pub const OVERTIME: Duration = GRACE.saturating_mul(3);

/// A child process that runs one script at a time. It is started when it is first needed, started
/// again after it has died, and ended when this is dropped.
#[derive(Debug)]
pub struct Worker {
    executable: PathBuf,
    process: Option<Process>,
}

impl Worker {
    pub fn new(executable: impl Into<PathBuf>) -> Self {
        Self { executable: executable.into(), process: None }
    }

    /// Runs a script on a graph that already holds its event. What it stored is kept however it ends.
    pub fn run(&mut self, run: &Run, graph: &mut Graph, stores: &mut Stores) -> Ending {
        self.run_with(run, graph, Extras::default(), stores)
    }

    /// The same where there may be bodies to search, and models to ask.
    pub(crate) fn run_with(
        &mut self,
        run: &Run,
        graph: &mut Graph,
        extras: Extras<'_>,
        stores: &mut Stores,
    ) -> Ending {
        let deadline = Instant::now() + run.time;
        let mut answers = Answers::new(run.meta("rule_id"), graph, extras, stores, deadline);
        let job = Job::Run(Cow::Borrowed(run));
        let end = self.work(&job, &run.source, deadline, &mut |it| answers.reply(it));
        let (mut result, output) = match end {
            Ok(Message::Ran { result, output }) => (result, output),
            Ok(_) => (Err(self.out_of_step()), String::new()),
            Err(failure) => (Err(failure), String::new()),
        };
        // A builtin that waited until the deadline raises, and the worker's clock started later.
        if let Err(failure) = &mut result {
            failure.is_timeout |= Instant::now() >= deadline;
        }
        // A proven block stands, whatever else failed.
        if let Err(error) = answers.finish() {
            match &mut result {
                Ok(it) if it.action == Action::Block => _ = write!(it.reason, " ({error})"),
                Ok(_) => result = Err(Failure::error(error.to_string())),
                Err(_) => {}
            }
        }
        match &mut result {
            Ok(outcome) => {
                hide(&mut outcome.reason);
                outcome.chain.iter_mut().flat_map(|step| step.values_mut()).for_each(hide);
            }
            Err(failure) => hide(&mut failure.message),
        }
        Ending { result, output: mask(&output).into_owned() }
    }

    /// Finds what is wrong with a script, without running any of it.
    pub fn check(&mut self, source: &str) -> Result<Checked, Failure> {
        let deadline = Instant::now() + LIMITS.event_time;
        let mut refuse = |_| Err("a check has no history".into());
        match self.work(&Job::Check(source.into()), source, deadline, &mut refuse)? {
            Message::Checked(checked) => Ok(checked),
            _ => Err(self.out_of_step()),
        }
    }

    /// The id of the process, while there is one.
    pub fn process_id(&self) -> Option<u32> {
        self.process.as_ref().map(Process::id)
    }

    fn work(
        &mut self,
        job: &Job<'_>,
        source: &str,
        deadline: Instant,
        answer: &mut dyn FnMut(Question) -> Reply,
    ) -> Result<Message, Failure> {
        let mut process = match self.process.take().filter(Process::is_alive) {
            Some(process) => process,
            None => Process::start(&self.executable, &[VERSION.as_ref()])?,
        };
        process.alarm.set(Some(deadline + OVERTIME));
        let last =
            talk(&mut process, job, answer).map_err(|error| end(&process, &error, source))?;
        process.alarm.set(None);
        // Near the deadline an alarm on either side may yet ring, and would end the next job.
        self.process = Some(process).filter(|_| Instant::now() < deadline);
        Ok(last)
    }

    fn out_of_step(&mut self) -> Failure {
        self.process = None;
        Failure::error("the script worker answered another request")
    }
}

fn hide(text: &mut String) {
    if let Cow::Owned(masked) = mask(text) {
        *text = masked;
    }
}

fn talk(
    process: &mut Process,
    job: &Job<'_>,
    answer: &mut dyn FnMut(Question) -> Reply,
) -> io::Result<Message> {
    let mut message = process.exchange(job)?;
    while let Message::Ask(question) = message {
        message = process.exchange(&answer(question))?;
    }
    Ok(message)
}

/// Ends a worker that can no longer be talked to, and says what became of it.
fn end(process: &Process, error: &io::Error, source: &str) -> Failure {
    let (status, said) = process.end();
    let last_words = said.lines().find_map(|line| line.parse::<LastWords>().ok());
    let before: Vec<_> = said.lines().take_while(|it| it.parse::<LastWords>().is_err()).collect();
    let before = preview(&before.join(" "));
    let failure = match last_words.map(|words| words.cause) {
        Some(Cause::Time) => Failure::out_of_time(),
        Some(Cause::Memory) => Failure::out_of_memory(),
        _ if before.contains("overflowed its stack") => {
            Failure::error("the script's values or expressions are nested too deeply")
        }
        None if process.is_late() => Failure::out_of_time(),
        _ if error.kind() == ErrorKind::InvalidData => {
            Failure::error(format!("cannot understand the script worker: {error}"))
        }
        _ if before.is_empty() => Failure::error(format!("the script worker ended ({status})")),
        _ => Failure::error(format!("the script worker ended: {before}")),
    };
    match last_words {
        Some(words) => failure.at(source, words.offset),
        None => failure,
    }
}
