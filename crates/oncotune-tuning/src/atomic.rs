use std::io::{self, Write};
use std::path::Path;

use crate::{Error, Result};

/// Writes a whole file or nothing: after a crash or a full disk, the earlier file is still in place.
pub fn write_atomically(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Result<()> {
    let path = path.as_ref();
    let write = || -> io::Result<()> {
        let mut builder = tempfile::Builder::new();
        // The permissions of any new file, in place of a temporary one's, which only its owner can read.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut file = builder.tempfile_in(path.parent().unwrap_or(path))?;
        file.write_all(contents.as_ref())?;
        file.as_file().sync_all()?;
        Ok(file.persist(path).map(drop)?)
    };
    write().map_err(|source| Error::Io { path: path.into(), source })
}
