//! Reads accessors of any component type, interleaved or sparse, with every offset checked.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use gltf::json::accessor::sparse::Sparse;
use gltf::json::accessor::{ComponentType, Type};
use gltf::json::validation::{Checked, USize64};
use gltf::json::{Accessor, Root};

use super::super::error::ImportError;
use super::super::limits::MAX_VERTICES;
use super::buffers::BufferSource;
use super::container::unsupported_extension;
use super::item;

/// A document's accessors. A buffer is fetched when it is first needed.
pub(super) struct Accessors<'a> {
    root: &'a Root,
    source: BufferSource<'a>,
    fetched: BTreeMap<usize, Cow<'a, [u8]>>,
}

/// Where a run of elements lies.
struct Run {
    view: usize,
    offset: u64,
    count: usize,
    component: ComponentType,
}

impl<'a> Accessors<'a> {
    pub fn new(root: &'a Root, embedded: Option<&'a [u8]>, folder: Option<&'a Path>) -> Self {
        Self { root, source: BufferSource::new(embedded, folder), fetched: BTreeMap::new() }
    }

    pub fn into_files_read(self) -> Vec<PathBuf> {
        self.source.files_read
    }

    /// Reads elements of `N` components. An `f64` holds every component type exactly.
    pub fn read<const N: usize, T: Clone>(
        &mut self,
        index: usize,
        convert: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>, ImportError> {
        let accessor = item(&self.root.accessors, "accessors", index)?;
        self.elements(accessor, convert).map_err(|error| error.within(format_args!("accessors[{index}]")))
    }

    fn elements<const N: usize, T: Clone>(
        &mut self,
        accessor: &Accessor,
        convert: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>, ImportError> {
        let wanted = [Type::Scalar, Type::Vec2, Type::Vec3, Type::Vec4][N - 1];
        if accessor.type_ != Checked::Valid(wanted) {
            return Err(ImportError::malformed(format!(
                "the type must be {}",
                format!("{wanted:?}").to_uppercase()
            )));
        }
        let Checked::Valid(component) = accessor.component_type else {
            return Err(ImportError::malformed("unknown componentType"));
        };
        let component = component.0;
        let count = bounded(accessor.count)?;
        let convert = |raw: [f64; N]| {
            convert(if accessor.normalized { raw.map(|raw| normalise(raw, component)) } else { raw })
        };
        let mut elements = match accessor.buffer_view {
            Some(view) => {
                let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
                self.run(&Run { view: view.value(), offset, count, component }, convert)?
            }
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
        Sparse { count, indices, values, .. }: &Sparse,
        component: ComponentType,
        convert: impl Fn([f64; N]) -> T,
        elements: &mut [T],
    ) -> Result<(), ImportError> {
        let Checked::Valid(index_type) = indices.component_type else {
            return Err(ImportError::malformed("unknown componentType"));
        };
        if count.0 > elements.len() as u64 {
            return Err(ImportError::malformed("more replacements than elements"));
        }
        let run = |view, offset: USize64, component| Run {
            view,
            offset: offset.0,
            count: count.0 as usize,
            component,
        };
        let places = self
            .run(&run(indices.buffer_view.value(), indices.byte_offset, index_type.0), |[at]| at as usize)?;
        let values = self.run(&run(values.buffer_view.value(), values.byte_offset, component), convert)?;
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
        let bytes = slice(bytes, run.offset, length).ok_or_else(|| {
            ImportError::malformed(format!("runs past the end of bufferViews[{}]", run.view))
        })?;
        let element =
            |bytes: &[u8]| convert(std::array::from_fn(|at| decode(&bytes[at * size..], run.component)));
        Ok(bytes.chunks(stride).map(element).collect())
    }

    /// A view's bytes and stride.
    fn view(&mut self, index: usize) -> Result<(&[u8], Option<usize>), ImportError> {
        let view = item(&self.root.buffer_views, "bufferViews", index)?;
        let number = view.buffer.value();
        let buffer = item(&self.root.buffers, "buffers", number)?;
        let mut extensions = view.extensions.iter().flat_map(|extensions| extensions.others.keys());
        // Where compression is optional, the buffer's own file holds the plain data.
        if let Some(name) = extensions.find(|name| name.ends_with("_compression") && buffer.uri.is_none()) {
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
        let bytes = slice(bytes, view.byte_offset.map_or(0, |offset| offset.0), view.byte_length.0)
            .ok_or_else(past_end)?;
        Ok((bytes, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride != 0)))
    }
}

fn bounded(count: USize64) -> Result<usize, ImportError> {
    if count.0 > MAX_VERTICES as u64 {
        Err(ImportError::past_limit("elements", MAX_VERTICES))
    } else {
        Ok(count.0 as usize)
    }
}

fn slice(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?)
}

fn decode(bytes: &[u8], component: ComponentType) -> f64 {
    match component {
        ComponentType::I8 => (bytes[0] as i8).into(),
        ComponentType::U8 => bytes[0].into(),
        ComponentType::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
        ComponentType::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
        ComponentType::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        ComponentType::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
    }
}

fn normalise(raw: f64, component: ComponentType) -> f64 {
    match component {
        ComponentType::I8 => (raw / 127.0).max(-1.0),
        ComponentType::U8 => raw / 255.0,
        ComponentType::I16 => (raw / 32767.0).max(-1.0),
        ComponentType::U16 => raw / 65535.0,
        ComponentType::U32 | ComponentType::F32 => raw,
    }
}
