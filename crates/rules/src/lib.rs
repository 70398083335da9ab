//! Rule files, and the compiled form that hosts run; start at [`Rule`].

mod companion;
pub mod compiled;
mod definitions;
mod listing;
mod load;
mod parse;
pub mod policy;
mod report;
mod rule;
mod source;

use picket_yaml as yaml;

pub use companion::{Case, CaseEvent, Companion, Expect, ExpectedAction};
pub use definitions::{Definition, Definitions};
pub use listing::{Listing, RuleFile, list};
pub use load::{Loading, Standing, State, load, load_all};
pub use report::gather;
pub use rule::{Condition, Detection, EnforceScope, Rule, Sequence, Sigma};
pub use source::{Position, Problem, Source};
