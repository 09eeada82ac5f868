//! Gives one file new contents in two steps: one that may fail and changes nothing, and one that needs no more space.
//!
//! The usual way is a draft beside the file, which is renamed, so that a reader never sees a part. Where a draft cannot
//! stand in for the file, it is overwritten in place. A file that has the new contents already only gets a new time.

use std::fs::{self, File, Metadata};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

pub struct Replacement<'a> {
    path: PathBuf,
    bytes: &'a [u8],
    way: Way,
}

enum Way {
    Touch(File),
    Rename(Draft),
    InPlace(Reservation),
}

impl<'a> Replacement<'a> {
    /// `old` describes the file that is at `path`, if there is one.
    pub fn prepare(path: PathBuf, old: Option<&Metadata>, bytes: &'a [u8]) -> io::Result<Replacement<'a>> {
        if let Some(file) = old.and_then(|old| open_if_same(&path, old, bytes)) {
            return Ok(Replacement { path, bytes, way: Way::Touch(file) });
        }
        let draft = match old {
            None => Some(Draft::beside(&path)?),
            Some(old) => Draft::like(&path, old),
        };
        let way = match draft {
            Some((draft, mut file)) => {
                file.write_all(bytes)?;
                Way::Rename(draft)
            }
            None => Way::InPlace(Reservation::new(&path, bytes)?),
        };
        Ok(Replacement { path, bytes, way })
    }

    pub fn commit(self) -> io::Result<()> {
        match self.way {
            // Its first byte is written again. A write takes the time from the file system's clock, as the
            // inputs do that build tools compare it with.
            Way::Touch(file) => write_from_start(&file, &self.bytes[..1]),
            Way::InPlace(reservation) => reservation.overwrite(self.bytes),
            Way::Rename(draft) => match draft.rename(&self.path) {
                // Nothing tells beforehand that a file is a mount point, as one that a container is given.
                Err(_) if self.path.is_file() => Reservation::new(&self.path, self.bytes)?.overwrite(self.bytes),
                result => result,
            },
        }
    }
}

/// The file, if it holds just these bytes and may be written.
fn open_if_same(path: &Path, old: &Metadata, bytes: &[u8]) -> Option<File> {
    if bytes.is_empty() || old.len() != bytes.len() as u64 || old.permissions().readonly() {
        return None;
    }
    let mut file = File::options().read(true).write(true).open(path).ok()?;
    let mut contents = vec![0; bytes.len()];
    file.read_exact(&mut contents).ok()?;
    (contents == bytes).then_some(file)
}

/// A temporary file, which is removed unless it is renamed.
struct Draft {
    path: PathBuf,
    is_renamed: bool,
}

impl Draft {
    /// In the target's folder, since a file is renamed at once only within one file system.
    fn beside(target: &Path) -> io::Result<(Draft, File)> {
        let path = target.with_file_name(format!(".glissa-{:016x}.tmp", RandomState::new().hash_one(())));
        let file = File::create_new(&path)?;
        Ok((Draft { path, is_renamed: false }, file))
    }

    /// One with the owner and the mode of `old`, if it can take that file's place without any loss.
    #[cfg(unix)]
    fn like(target: &Path, old: &Metadata) -> Option<(Draft, File)> {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Other links would keep the old contents, and a rename would get around a lack of permission.
        if old.nlink() > 1 || old.permissions().readonly() {
            return None;
        }
        // This fails in a closed folder, and on a disk without free inodes.
        let (draft, file) = Draft::beside(target).ok()?;
        let new = file.metadata().ok()?;
        if new.uid() != old.uid() || new.gid() != old.gid() {
            fchown(&file, Some(old.uid()), Some(old.gid())).ok()?;
        }
        if new.mode() != old.mode() {
            file.set_permissions(old.permissions()).ok()?;
        }
        Some((draft, file))
    }

    #[cfg(not(unix))]
    fn like(target: &Path, old: &Metadata) -> Option<(Draft, File)> {
        if old.permissions().readonly() { None } else { Draft::beside(target).ok() }
    }

    fn rename(mut self, target: &Path) -> io::Result<()> {
        fs::rename(&self.path, target)?;
        self.is_renamed = true;
        Ok(())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if !self.is_renamed {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// A file that has grown to hold its new contents. It shrinks again unless it is overwritten.
struct Reservation {
    file: File,
    /// The old bytes that the new ones will cover, if the file may be read.
    covered: Vec<u8>,
    /// The length to go back to.
    old_length: Option<u64>,
}

impl Reservation {
    fn new(path: &Path, bytes: &[u8]) -> io::Result<Reservation> {
        let file = File::options().write(true).open(path)?;
        let old_length = file.metadata()?.len();
        let mut covered = Vec::new();
        if let Ok(old) = File::open(path) {
            old.take(bytes.len() as u64).read_to_end(&mut covered)?;
        }
        let mut reservation = Reservation { file, covered, old_length: Some(old_length) };
        // Only a real write takes the space. A file that is just made longer gets a hole.
        if old_length < bytes.len() as u64 {
            reservation.file.seek(io::SeekFrom::End(0))?;
            reservation.file.write_all(&bytes[old_length as usize..])?;
        }
        Ok(reservation)
    }

    fn overwrite(mut self, bytes: &[u8]) -> io::Result<()> {
        if let Err(error) = write_from_start(&self.file, bytes) {
            // A quota on the size of files, or a file system that copies on write, can still refuse.
            let _ = write_from_start(&self.file, &self.covered);
            return Err(error);
        }
        self.old_length = None;
        self.file.set_len(bytes.len() as u64)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        if let Some(length) = self.old_length
            && self.file.metadata().is_ok_and(|now| now.len() != length)
        {
            let _ = self.file.set_len(length);
        }
    }
}

fn write_from_start(mut file: &File, bytes: &[u8]) -> io::Result<()> {
    file.rewind()?;
    file.write_all(bytes)
}
