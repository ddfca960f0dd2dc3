//! Reading the numbers of an accessor.
//!
//! The gltf crate's readers panic on a bad range, and must decode from the start. These check the range
//! first and read one element at a time, so that a level costs no more than the triangles that it uses.

use gltf::json::accessor::{ComponentType, Type};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};

use super::document::{Document, item, size};
use super::error::{LevelError, damaged};

/// A list whose elements have `N` numbers each.
pub(super) struct Accessor<'a, const N: usize> {
    index: usize,
    pub count: usize,
    /// Without these, all are zero.
    dense: Option<Elements<'a, N>>,
    /// The places of the elements that are replaced, in rising order, and what replaces them.
    sparse: Option<(Elements<'a, 1>, Elements<'a, N>)>,
}

#[derive(Clone, Copy)]
struct Layout {
    component: ComponentType,
    is_normalized: bool,
    count: usize,
}

struct Elements<'a, const N: usize> {
    bytes: &'a [u8],
    stride: usize,
    layout: Layout,
}

impl<'a, const N: usize> Accessor<'a, N> {
    pub fn new(document: &'a Document, index: Index<json::Accessor>) -> Result<Self, LevelError> {
        let accessor = item(&document.root.accessors, index, "accessor")?;
        let wrong_type = || damaged(format!("accessor {index} has the wrong type for its use"));
        let component = match (accessor.component_type, accessor.type_) {
            (Checked::Valid(component), Checked::Valid(shape))
                if shape != Type::Mat2 && shape.multiplicity() == N =>
            {
                component.0
            }
            _ => return Err(wrong_type()),
        };
        let layout = Layout {
            component,
            is_normalized: accessor.normalized,
            count: size(accessor.count.0),
        };
        let too_long = || {
            damaged(format!(
                "accessor {index} reaches past the end of its buffer view"
            ))
        };
        let offset = accessor.byte_offset.unwrap_or_default().0;
        let dense = accessor
            .buffer_view
            .map(|view| Elements::new(document.view(view)?, offset, layout).ok_or_else(too_long));
        let sparse = accessor.sparse.as_ref().map(|sparse| {
            let (places, values, count) = (&sparse.indices, &sparse.values, size(sparse.count.0));
            let Checked::Valid(component) = places.component_type else {
                return Err(wrong_type());
            };
            let of_places = Layout {
                component: component.0,
                is_normalized: false,
                count,
            };
            let places = Elements::new(
                document.view(places.buffer_view)?,
                places.byte_offset.0,
                of_places,
            );
            let values = Elements::new(
                document.view(values.buffer_view)?,
                values.byte_offset.0,
                Layout { count, ..layout },
            );
            places.zip(values).ok_or_else(too_long)
        });
        Ok(Self {
            index: index.value(),
            count: layout.count,
            dense: dense.transpose()?,
            sparse: sparse.transpose()?,
        })
    }

    pub fn has_data(&self) -> bool {
        self.dense.is_some() || self.sparse.is_some()
    }

    pub fn get(&self, place: usize) -> Result<[f64; N], LevelError> {
        if place >= self.count {
            let Self { index, count, .. } = self;
            return Err(damaged(format!(
                "it asks for element {place} of accessor {index}, which has only {count}"
            )));
        }
        if let Some((places, values)) = &self.sparse
            && let Some(found) = places.find(place)
        {
            return Ok(values.get(found));
        }
        Ok(self.dense.as_ref().map_or([0.0; N], |it| it.get(place)))
    }
}

impl<'a, const N: usize> Elements<'a, N> {
    /// `None` unless all of them are within the view.
    fn new((view, stride): (&'a [u8], Option<usize>), offset: u64, layout: Layout) -> Option<Self> {
        let width = N * layout.component.size();
        let (bytes, stride) = (view.get(size(offset)..)?, stride.unwrap_or(width));
        let end = match layout.count.checked_sub(1) {
            Some(last) => last.checked_mul(stride)?.checked_add(width)?,
            None => 0,
        };
        (end <= bytes.len()).then_some(Self {
            bytes,
            stride,
            layout,
        })
    }

    fn get(&self, place: usize) -> [f64; N] {
        let Layout {
            component,
            is_normalized,
            ..
        } = self.layout;
        std::array::from_fn(|part| {
            let bytes = &self.bytes[place * self.stride + part * component.size()..];
            let (two, four) = (
                || [bytes[0], bytes[1]],
                || [bytes[0], bytes[1], bytes[2], bytes[3]],
            );
            let (number, most): (f64, f64) = match component {
                ComponentType::I8 => (bytes[0].cast_signed().into(), i8::MAX.into()),
                ComponentType::U8 => (bytes[0].into(), u8::MAX.into()),
                ComponentType::I16 => (i16::from_le_bytes(two()).into(), i16::MAX.into()),
                ComponentType::U16 => (u16::from_le_bytes(two()).into(), u16::MAX.into()),
                ComponentType::U32 => (u32::from_le_bytes(four()).into(), u32::MAX.into()),
                ComponentType::F32 => return f32::from_le_bytes(four()).into(),
            };
            if is_normalized {
                (number / most).max(-1.0)
            } else {
                number
            }
        })
    }
}

impl Elements<'_, 1> {
    /// A binary search.
    fn find(&self, number: usize) -> Option<usize> {
        let (mut low, mut high) = (0, self.layout.count);
        while low < high {
            let middle = low.midpoint(high);
            match (self.get(middle)[0] as usize).cmp(&number) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Some(middle),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        None
    }
}
