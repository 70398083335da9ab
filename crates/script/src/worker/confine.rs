//! The limits that hold even inside one step of a script; start at [`begin`].
//!
//! Memory is counted at each allocation, which works on every system and lets the worker say where
//! the script was. The system's own limits stand behind that.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::{panic, process};

use picket_script::LIMITS;
use picket_script::protocol::{Cause, LastWords};

#[global_allocator]
static ALLOCATOR: Counting = Counting;
static ALLOCATED: AtomicUsize = AtomicUsize::new(0);
static OFFSET: AtomicUsize = AtomicUsize::new(0);
static IS_ENDING: AtomicBool = AtomicBool::new(false);

/// How a value that is too large to be asked for panics.
const TOO_LARGE: [&str; 3] = ["must not exceed", "capacity overflow", "too long"];

pub(crate) fn begin() -> io::Result<()> {
    panic::set_hook(Box::new(|panic| {
        let message = panic.payload_as_str().unwrap_or_default();
        eprintln!("{message}");
        end(if TOO_LARGE.iter().any(|it| message.contains(it)) {
            Cause::Memory
        } else {
            Cause::Crash
        })
    }));
    #[cfg(unix)]
    begin_on_unix()?;
    Ok(())
}

/// A worker writes no file, and leaves no core with the event's text in it.
#[cfg(unix)]
fn begin_on_unix() -> io::Result<()> {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    // Stacks and what the system's allocator wastes count too.
    let data = 2 * LIMITS.process_bytes as u64;
    let memory = cfg!(target_os = "linux").then_some((Resource::Data, data));
    for (resource, most) in [(Resource::Core, 0), (Resource::Fsize, 0)].into_iter().chain(memory) {
        let most = Some(getrlimit(resource).current.map_or(most, |now| now.min(most)));
        setrlimit(resource, Rlimit { current: most, maximum: most })?;
    }
    #[expect(unsafe_code, reason = "a stack overflow aborts, and cannot be caught otherwise")]
    // SAFETY: `say` allocates nothing, and the lock on stderr is re-entrant.
    unsafe {
        signal_hook::low_level::register(signal_hook::consts::SIGABRT, || say(Cause::Crash))?;
    }
    Ok(())
}

/// Notes that a statement begins at this byte of the script.
pub(crate) fn reach(offset: usize) {
    OFFSET.store(offset, Relaxed);
}

pub(crate) fn reached() -> usize {
    OFFSET.load(Relaxed)
}

/// Ends the process, from any thread.
pub(crate) fn end(cause: Cause) -> ! {
    say(cause);
    process::exit(1)
}

fn say(cause: Cause) {
    IS_ENDING.store(true, Relaxed);
    _ = writeln!(io::stderr(), "\n{}", LastWords { cause, offset: reached() });
}

struct Counting;

impl Counting {
    /// Makes an allocation that adds so many bytes, unless that is too many.
    fn grow(bytes: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
        let fits =
            ALLOCATED.fetch_add(bytes, Relaxed).saturating_add(bytes) <= LIMITS.process_bytes;
        let memory = if fits { allocate() } else { std::ptr::null_mut() };
        if memory.is_null() {
            ALLOCATED.fetch_sub(bytes, Relaxed);
            if !IS_ENDING.load(Relaxed) {
                end(Cause::Memory);
            }
        }
        memory
    }
}

#[expect(unsafe_code, reason = "only an allocator sees what one builtin allocates")]
// SAFETY: each call is passed on to the system's allocator as it came, and none unwinds.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        Self::grow(layout.size(), || unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        Self::grow(layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        ALLOCATED.fetch_sub(layout.size().saturating_sub(size), Relaxed);
        let more = size.saturating_sub(layout.size());
        Self::grow(more, || unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        ALLOCATED.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(memory, layout) }
    }
}
