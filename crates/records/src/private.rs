//! Makes the folders and files that only their owner may read; start at [`create_private_folder`].
//!
//! Outside Unix, each takes its access list from the folder that it is in.

use std::fs::{DirBuilder, OpenOptions};
use std::io;
use std::path::Path;

/// Creates it, and the folders above it, for their owner alone.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// The same options, with which a file that is created is for its owner alone.
pub fn owner_only(options: &mut OpenOptions) -> &mut OpenOptions {
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    options
}
