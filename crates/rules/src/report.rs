//! Turns what is wrong with one file into its problems; start at [`gather`].

use std::sync::Arc;

pub(crate) use picket_yaml::{Report, cited, error};

use crate::{Problem, Source};

/// What `read` makes of `source`, unless it reports an error. Adds its problems in file order.
pub fn gather<T>(
    source: &Arc<Source>,
    problems: &mut Vec<Problem>,
    read: impl FnOnce(&mut Report) -> Option<T>,
) -> Option<T> {
    let mut report = Report::default();
    let value = read(&mut report).filter(|_| report.is_valid());
    finish(report, source, problems);
    value
}

/// Adds the problems of `source` in file order.
pub(crate) fn finish(report: Report, source: &Arc<Source>, problems: &mut Vec<Problem>) {
    let problem = |diagnostic| Problem { source: Arc::clone(source), diagnostic };
    problems.extend(report.finish().into_iter().map(problem));
}
