//! Reads accessors of any component type, interleaved or sparse, with every offset checked.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use super::super::error::ImportError;
use super::super::limits::MAX_VERTICES;
use super::buffers::BufferSource;
use super::container::unsupported_extension;
use super::item;
use super::json::Whole;
use super::schema::{Accessor, Root, Sparse, View};

/// A document's accessors. A buffer is fetched when it is first needed.
pub(super) struct Accessors<'a> {
    root: &'a Root,
    source: BufferSource<'a>,
    fetched: BTreeMap<usize, Cow<'a, [u8]>>,
}

#[derive(Clone, Copy)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn of(code: Whole) -> Result<Self, ImportError> {
        Ok(match code.0 {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(ImportError::malformed("unknown componentType")),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }
}

/// Where a run of elements lies.
struct Run {
    view: Whole,
    offset: Whole,
    count: usize,
    component: Component,
}

impl<'a> Accessors<'a> {
    pub fn new(root: &'a Root, embedded: Option<&'a [u8]>, folder: Option<&'a Path>) -> Self {
        Self { root, source: BufferSource::new(embedded, folder), fetched: BTreeMap::new() }
    }

    pub fn into_files_read(self) -> Vec<PathBuf> {
        self.source.files_read
    }

    /// Reads elements of 1, 3, 4 or 16 components. An `f64` holds every component type exactly.
    pub fn read<const N: usize, T: Clone>(
        &mut self,
        index: Whole,
        convert: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>, ImportError> {
        let accessor = item(&self.root.accessors, "accessors", index)?;
        self.elements(accessor, convert).map_err(|error| error.within(format_args!("accessors[{}]", index.0)))
    }

    /// Reads an attribute of so many vertices.
    pub fn read_each<const N: usize>(
        &mut self,
        index: Whole,
        vertices: usize,
    ) -> Result<Vec<[f64; N]>, ImportError> {
        if item(&self.root.accessors, "accessors", index)?.count.index() != vertices {
            let cause =
                format!("accessors[{}] must have an element for each of the {vertices} vertices", index.0);
            return Err(ImportError::malformed(cause));
        }
        self.read(index, std::convert::identity)
    }

    fn elements<const N: usize, T: Clone>(
        &mut self,
        accessor: &Accessor,
        convert: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>, ImportError> {
        let wanted = match N {
            1 => "SCALAR",
            3 => "VEC3",
            4 => "VEC4",
            _ => "MAT4",
        };
        if accessor.shape != wanted {
            return Err(ImportError::malformed(format!("the type must be {wanted}")));
        }
        let component = Component::of(accessor.component)?;
        let count = bounded(accessor.count)?;
        let convert = |raw: [f64; N]| {
            convert(if accessor.normalized { raw.map(|raw| normalise(raw, component)) } else { raw })
        };
        let mut elements = match accessor.view {
            Some(view) => self.run(&Run { view, offset: accessor.offset, count, component }, convert)?,
            None => vec![convert([0.0; N]); count],
        };
        if let Some(sparse) = &accessor.sparse {
            self.overwrite(sparse, component, convert, &mut elements)
                .map_err(|error| error.within("sparse"))?;
        }
        Ok(elements)
    }

    fn overwrite<const N: usize, T>(
        &mut self,
        Sparse { count, indices, values }: &Sparse,
        component: Component,
        convert: impl Fn([f64; N]) -> T,
        elements: &mut [T],
    ) -> Result<(), ImportError> {
        if count.0 > elements.len() as u64 {
            return Err(ImportError::malformed("more replacements than elements"));
        }
        let run = |view, offset, component| Run { view, offset, count: count.index(), component };
        let places = run(indices.view, indices.offset, Component::of(indices.component)?);
        let places = self.run(&places, |[at]| at as usize)?;
        let values = self.run(&run(values.view, values.offset, component), convert)?;
        for (place, value) in places.into_iter().zip(values) {
            let past_end = || ImportError::malformed(format!("index {place} is past the last element"));
            *elements.get_mut(place).ok_or_else(past_end)? = value;
        }
        Ok(())
    }

    fn run<const N: usize, T>(
        &mut self,
        run: &Run,
        convert: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>, ImportError> {
        let size = run.component.size();
        let (bytes, stride) = self.view(run.view)?;
        let stride = stride.unwrap_or(N * size);
        if !(N * size..=252).contains(&stride) {
            return Err(ImportError::malformed(format!(
                "a byteStride of {stride} does not suit the elements"
            )));
        }
        let length =
            run.count.checked_sub(1).map_or(0, |last| last as u64 * stride as u64 + (N * size) as u64);
        let bytes = slice(bytes, run.offset.0, length).ok_or_else(|| {
            ImportError::malformed(format!("runs past the end of bufferViews[{}]", run.view.0))
        })?;
        let element =
            |bytes: &[u8]| convert(std::array::from_fn(|at| decode(&bytes[at * size..], run.component)));
        Ok(bytes.chunks(stride).map(element).collect())
    }

    /// A view's bytes and stride.
    fn view(&mut self, index: Whole) -> Result<(&[u8], Option<usize>), ImportError> {
        let view = item(&self.root.views, "bufferViews", index)?;
        let buffer = item(&self.root.buffers, "buffers", view.buffer)?;
        let index = index.0;
        let number = view.buffer.index();
        // Where compression is optional, the buffer holds the plain data.
        let has_data = buffer.uri.is_some() || (number == 0 && self.source.has_embedded());
        if let Some(name) = compression(view).filter(|_| !has_data) {
            return Err(unsupported_extension(name));
        }
        let bytes = match self.fetched.entry(number) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let fetched = match &buffer.uri {
                    None if number > 0 => Err(ImportError::malformed("no uri")),
                    uri => self.source.fetch(uri.as_deref()),
                };
                entry.insert(fetched.map_err(|error| error.within(format_args!("buffers[{number}]")))?)
            }
        };
        let past_end = || {
            let size = bytes.len();
            ImportError::malformed(format!(
                "bufferViews[{index}] runs past the {size} bytes of buffers[{number}]"
            ))
        };
        let bytes = slice(bytes, view.offset.0, view.length.0).ok_or_else(past_end)?;
        Ok((bytes, Some(view.stride.index()).filter(|&stride| stride != 0)))
    }
}

fn compression(view: &View) -> Option<&'static str> {
    let extensions = view.extensions.as_ref()?;
    let ext = extensions.ext_meshopt.map(|_| "EXT_meshopt_compression");
    ext.or(extensions.khr_meshopt.map(|_| "KHR_meshopt_compression"))
}

fn bounded(count: Whole) -> Result<usize, ImportError> {
    if count.0 > MAX_VERTICES as u64 {
        Err(ImportError::past_limit("elements", MAX_VERTICES))
    } else {
        Ok(count.0 as usize)
    }
}

fn slice(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?)
}

fn decode(bytes: &[u8], component: Component) -> f64 {
    match component {
        Component::I8 => (bytes[0] as i8).into(),
        Component::U8 => bytes[0].into(),
        Component::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
        Component::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
        Component::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        Component::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
    }
}

fn normalise(raw: f64, component: Component) -> f64 {
    match component {
        Component::I8 => (raw / 127.0).max(-1.0),
        Component::U8 => raw / 255.0,
        Component::I16 => (raw / 32767.0).max(-1.0),
        Component::U16 => raw / 65535.0,
        Component::U32 | Component::F32 => raw,
    }
}
