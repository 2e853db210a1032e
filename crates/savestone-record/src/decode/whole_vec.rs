//! Reading a plain `Vec` of numbers all at once, from either spelling.
//!
//! That gives what serde's own visitor would make of them one by one, several times as quickly. These
//! are the types of most voxels, tiles and height maps.

use castaway::cast;
use serde::de::Visitor;

use crate::assumptions::{VecItem, item_of_vec_visitor};
use crate::binary::{Run, tag};
use crate::cursor::Cursor;

pub(super) enum WholeVec {
    U8(Vec<u8>),
    U16(Vec<u16>),
    U32(Vec<u32>),
    F32(Vec<f32>),
}

/// Reads the list by calling `whole`, if `V` is the visitor of such a `Vec`. For any other visitor
/// this compiles to nothing.
#[inline(always)]
pub(super) fn read<'a, V: Visitor<'a>>(
    whole: impl FnOnce(VecItem) -> Option<WholeVec>,
) -> Option<V::Value> {
    let mut value = None;
    whole(item_of_vec_visitor(std::any::type_name::<V>())?)?.put_in(&mut value);
    value
}

impl WholeVec {
    pub(super) fn of_run(item: VecItem, run: Run<'_>) -> Option<Self> {
        fn each<const N: usize, T>(run: Run<'_>, number: impl Fn([u8; N]) -> T) -> Vec<T> {
            run.bytes.as_chunks().0.iter().map(|bytes| number(*bytes)).collect()
        }
        use VecItem::{F32, U8, U16, U32};
        Some(match (item, run.tag, run.width) {
            (U8, tag::UNSIGNED, 1) => Self::U8(run.bytes.to_vec()),
            (U16, tag::UNSIGNED, 1) => Self::U16(each(run, |[byte]| byte.into())),
            (U16, tag::UNSIGNED, 2) => Self::U16(each(run, u16::from_le_bytes)),
            (U32, tag::UNSIGNED, 1) => Self::U32(each(run, |[byte]| byte.into())),
            (U32, tag::UNSIGNED, 2) => Self::U32(each(run, |it| u16::from_le_bytes(it).into())),
            (U32, tag::UNSIGNED, 4) => Self::U32(each(run, u32::from_le_bytes)),
            (F32, tag::F32, 4) => Self::F32(each(run, f32::from_le_bytes)),
            _ => return None,
        })
    }

    /// Consumes the list at `cursor`, if it holds only integers that are written as we write them.
    pub(super) fn of_json(item: VecItem, cursor: &mut Cursor<'_>) -> Option<Self> {
        match item {
            VecItem::U8 => naturals(cursor).map(Self::U8),
            VecItem::U16 => naturals(cursor).map(Self::U16),
            VecItem::U32 => naturals(cursor).map(Self::U32),
            VecItem::F32 => None,
        }
    }

    /// Moves the numbers into `place` if `T` is their type of `Vec`, and otherwise leaves it empty.
    fn put_in<T>(self, place: &mut Option<T>) {
        macro_rules! put {
            ($vec:ident: $item:ty) => {
                if let Ok(place) = cast!(place, &mut Option<Vec<$item>>) {
                    *place = Some($vec);
                }
            };
        }
        match self {
            Self::U8(vec) => put!(vec: u8),
            Self::U16(vec) => put!(vec: u16),
            Self::U32(vec) => put!(vec: u32),
            Self::F32(vec) => put!(vec: f32),
        }
    }
}

fn naturals<T: TryFrom<u64>>(cursor: &mut Cursor<'_>) -> Option<Vec<T>> {
    let (mut numbers, mut rest) = (Vec::new(), cursor.rest().strip_prefix(b"[")?);
    loop {
        let [first @ b'0'..=b'9', after @ ..] = rest else { return None };
        let mut value = u64::from(first - b'0');
        rest = after;
        while let [digit @ b'0'..=b'9', after @ ..] = rest
            && (1..=u32::MAX.into()).contains(&value)
        {
            (value, rest) = (value * 10 + u64::from(digit - b'0'), after);
        }
        numbers.push(T::try_from(value).ok()?);
        match rest.split_off_first()? {
            b',' => {}
            b']' => break,
            _ => return None,
        }
    }
    cursor.take(cursor.rest().len() - rest.len());
    Some(numbers)
}
