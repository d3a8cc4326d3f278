//! Saves the result of a long search so that no crash can spoil the one before it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

/// Replaces a file in one step: a reader, or a crash, finds the old content or the new, whole.
///
/// The file keeps its permissions. A symbolic link is followed, and a device or a pipe is written to.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// let path = folder.path().join("best.json");
/// ga_core::save_atomically(&path, "[1, 0, 1]")?;
/// assert_eq!(std::fs::read_to_string(path)?, "[1, 0, 1]");
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// # Errors
///
/// If no file can be made in the file's folder, or writing fails. The old file is then untouched.
pub fn save_atomically(path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> io::Result<()> {
    let path = fs::canonicalize(&path).or_else(|_| std::path::absolute(&path))?;
    let earlier = fs::symlink_metadata(&path).ok();
    // A rename would replace a device, a pipe, or a link whose file is yet to be made.
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
        return fs::write(path, content);
    }
    // Unlike a usual temporary file, this one gets the permissions of any new file.
    let mut draft =
        tempfile::Builder::new().make_in(path.with_file_name(""), |name| File::create_new(name))?;
    if let Some(earlier) = earlier {
        draft.as_file().set_permissions(earlier.permissions())?;
    }
    draft.write_all(content.as_ref())?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_link_and_its_files_permissions_outlast_a_save() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let (file, link) = (folder.path().join("file"), folder.path().join("link"));
        symlink(&file, &link)?;
        save_atomically(&link, "old")?;
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640))?;
        save_atomically(&link, "new")?;
        assert_eq!(fs::read_to_string(&file)?, "new");
        assert_eq!(file.metadata()?.permissions().mode() & 0o777, 0o640);
        assert!(link.is_symlink());
        assert_eq!(folder.path().read_dir()?.count(), 2);
        Ok(())
    }
}
