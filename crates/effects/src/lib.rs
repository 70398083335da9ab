//! Works out what an action would do, whichever tool or program is asked; start at [`effects`].
//!
//! A walk for each shell language expands words as far as the text itself says, and hands each call
//! to one table of programs, which knows what the arguments mean. Nothing here runs anything or
//! reads the disk, and what cannot be followed is a diagnostic, never a guess.

mod call;
mod disk;
mod effect;
pub mod http;
mod inline;
mod ledger;
mod options;
mod path;
mod posix;
mod query;
mod run;
mod scope;
mod sensed;
mod table;
mod tool;
mod url;
mod value;
mod windows;
mod world;

pub use call::{Call, Flag};
pub use effect::{Effect, Effects, Kind, Place};
use picket_event::Event;
use picket_shell::Dialect;
use picket_shell::syntax::Arena;

use crate::world::World;

/// Enough for the tree and the words of most commands.
const ARENA_BYTES: usize = 4 << 10;

/// The effects of a command, a file or web tool, or an MCP call.
pub fn effects(event: &Event<'_>) -> Effects {
    let arena = Arena::with_capacity(ARENA_BYTES);
    let mut world = World::new(&event.command, &event.project_path, &arena);
    if event.command.is_empty() && event.is_sensed() {
        sensed::describe(&mut world, event);
    } else if event.command.is_empty() {
        tool::describe(&mut world, event);
    } else {
        tool::enter(&mut world, &event.working_directory);
        world.command(Dialect::of(&event.command, &event.tool_name));
    }
    world.ledger.finish()
}
