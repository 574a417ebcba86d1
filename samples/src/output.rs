//! Output files that never replace an input, and that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use tempfile::{NamedTempFile, TempPath};

/// The files that a command reads or writes, so that no output lands on one of them.
#[derive(Default)]
pub struct Files {
    /// Each file with its links resolved, and what it is to the command.
    taken: Vec<(PathBuf, String)>,
}

impl Files {
    pub fn reads(&mut self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) {
        let resolved = inputs.into_iter().filter_map(|input| input.as_ref().canonicalize().ok());
        self.taken.extend(resolved.map(|input| (input, "an input".to_owned())));
    }

    /// Opens the output that `flag` asks for. Call it before the work, so that a bad path fails at once.
    pub fn create(&mut self, flag: &str, path: &Path) -> anyhow::Result<OutputFile> {
        let label = format!("{flag} {}", path.display());
        let cannot = || format!("{label}: cannot be written");
        let existing = fs::metadata(path).ok();
        let target = resolve(path).with_context(cannot)?;
        if existing.as_ref().is_none_or(fs::Metadata::is_file) {
            if let Some((_, role)) = self.taken.iter().find(|(taken, _)| *taken == target) {
                bail!("{label}: that file is also {role}");
            }
            self.taken.push((target.clone(), format!("the output of {flag}")));
        }
        // Opening what is there also refuses a folder or a read-only file.
        let opened = existing
            .as_ref()
            .map(|_| File::options().append(true).open(path))
            .transpose()
            .with_context(cannot)?;
        let is_stream = existing.is_some_and(|existing| !existing.is_file())
            || ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|stream| path.starts_with(stream));
        let (file, rename) = match opened {
            Some(stream) if is_stream => (stream, None),
            _ => {
                let (file, partial) = create_beside(&target).with_context(cannot)?.into_parts();
                (file, Some((partial, target)))
            }
        };
        Ok(OutputFile { label, writer: BufWriter::with_capacity(1 << 16, file), rename })
    }
}

fn create_beside(target: &Path) -> io::Result<NamedTempFile> {
    let mut prefix = target.file_name().unwrap_or_default().to_owned();
    prefix.push(".");
    // `create_new` gives ordinary permissions, where tempfile's own are private.
    let create = |path: &Path| File::create_new(path);
    tempfile::Builder::new().prefix(&prefix).suffix(".partial").make_in(target.with_file_name(""), create)
}

/// The absolute path of a file that may not exist yet.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|error| {
        let name = path.file_name().ok_or(error)?;
        Ok(Path::new(".").join(path).with_file_name("").canonicalize()?.join(name))
    })
}

/// Written under a temporary name until [`finish`](Self::finish). Dropping it leaves the target as it was.
pub struct OutputFile {
    label: String,
    writer: BufWriter<File>,
    /// From and to. A pipe or a device is written directly.
    rename: Option<(TempPath, PathBuf)>,
}

impl OutputFile {
    pub fn write(
        &mut self,
        write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        write(&mut self.writer).with_context(|| format!("{}: cannot be written", self.label))
    }

    pub fn finish(mut self) -> anyhow::Result<()> {
        let rename = self.rename.take();
        self.write(|writer| {
            writer.flush()?;
            rename.map_or(Ok(()), |(partial, target)| Ok(partial.persist(target)?))
        })
    }
}
