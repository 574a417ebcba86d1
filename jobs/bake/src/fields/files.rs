//! Field files on disk, and the finished partitions that an interrupted bake leaves behind.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use throng::fields::Field;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::BakeError;

/// Reads a field file, and loads every partition in it.
pub fn read_field(path: &Path) -> Result<Field, BakeError> {
    let bytes = fs::read(path).map_err(BakeError::io(path))?;
    Field::from_bytes(&bytes).map_err(|cause| BakeError::File { path: path.into(), cause })
}

/// Writes a field's loaded partitions. `path` gets the whole file, or stays as it was.
pub fn write_field(path: &Path, field: &Field) -> Result<(), BakeError> {
    write_whole(path, &field.to_bytes(), true)
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Writes beside `path`, then renames. `durable` waits for the disk first.
pub(super) fn write_whole(path: &Path, bytes: &[u8], durable: bool) -> Result<(), BakeError> {
    check_replaceable(path)?;
    let write = || {
        let prefix = with_suffix(path.file_name().unwrap_or_default().as_ref(), ".");
        // `create_new` gives ordinary permissions, where tempfile's own are private.
        let mut file = tempfile::Builder::new()
            .prefix(&prefix)
            .suffix(".tmp")
            .make_in(path.parent().unwrap_or(path), |path| fs::File::create_new(path))?;
        file.as_file_mut().write_all(bytes)?;
        if durable {
            file.as_file().sync_all()?;
        }
        Ok(file.into_temp_path().persist(path)?)
    };
    write().map_err(BakeError::io(path))
}

/// A rename would replace a device, and cannot replace a folder.
fn check_replaceable(path: &Path) -> Result<(), BakeError> {
    if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        return Err(BakeError::io(path)(std::io::Error::other("it exists, and is not a regular file")));
    }
    Ok(())
}

/// The folder `OUT.partial`, with a file for each finished partition: its words, then their checksum.
pub(super) struct Checkpoints {
    folder: PathBuf,
    /// Seeds the checksums, so that the files of any other bake fail them.
    identity: u64,
}

impl Checkpoints {
    const EXTENSION: &str = "partition-v1";

    pub fn open(out: &Path, identity: u64) -> Result<Self, BakeError> {
        check_replaceable(out)?;
        let folder = with_suffix(out, ".partial");
        if !folder.is_dir() {
            fs::create_dir(&folder).map_err(BakeError::io(out))?;
        }
        Ok(Self { folder, identity })
    }

    fn path(&self, partition: usize) -> PathBuf {
        self.folder.join(format!("{partition}.{}", Self::EXTENSION))
    }

    fn checksum(&self, partition: usize, bytes: &[u8]) -> [u8; 8] {
        xxh3_64_with_seed(bytes, self.identity.wrapping_add(partition as u64)).to_le_bytes()
    }

    /// `None` if the partition must be baked again.
    pub fn load(&self, partition: usize, len: u64) -> Option<Vec<u32>> {
        let file = fs::read(self.path(partition)).ok()?;
        let (bytes, checksum) = file.split_at_checked(len as usize)?;
        (checksum == self.checksum(partition, bytes))
            .then(|| bytes.chunks_exact(4).map(bytemuck::pod_read_unaligned).collect())
    }

    pub fn save(&self, partition: usize, words: &[u32]) -> Result<(), BakeError> {
        let bytes: &[u8] = bytemuck::cast_slice(words);
        write_whole(&self.path(partition), &[bytes, &self.checksum(partition, bytes)].concat(), false)
    }

    /// Removes our files, and the folder if that empties it.
    pub fn remove(self) {
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().contains(Self::EXTENSION) {
                let _ = fs::remove_file(entry.path());
            }
        }
        let _ = fs::remove_dir(&self.folder);
    }
}
