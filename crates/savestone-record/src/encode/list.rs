//! A list while it is being written. One that holds only numbers of one type becomes a run.

use serde::{Serialize, ser};

use super::serializer::Unwritten;
use super::{Encoder, Number, Open};
use crate::Fault;
use crate::binary::{Position, ShapeKind, tag};

/// Fewer numbers than this are not worth a run.
const SHORTEST_RUN: usize = 8;

/// An open list, and the variant that encloses it, if any.
pub(crate) struct List<'e> {
    encoder: &'e mut Encoder,
    open: Open,
    count: usize,
    variant: Option<&'static str>,
}

impl<'e> List<'e> {
    #[inline]
    pub(super) fn new(encoder: &'e mut Encoder, len: usize) -> Result<Self, Fault> {
        Ok(Self { open: encoder.open(tag::LIST, len)?, encoder, count: 0, variant: None })
    }

    #[inline]
    pub(super) fn in_variant(
        encoder: &'e mut Encoder,
        variant: &'static str,
        len: usize,
    ) -> Result<Self, Fault> {
        encoder.variant(ShapeKind::Variant, variant)?;
        Ok(Self { variant: Some(variant), ..Self::new(encoder, len)? })
    }

    #[inline]
    fn item_unless_number<T: Serialize + ?Sized>(&mut self, item: &T) -> Unwritten {
        let unwritten = self.encoder.value_unless_number(item);
        self.count += 1;
        unwritten.map_err(|fault| self.encoder.fail_in_item(fault, self.count - 1, self.variant))
    }

    #[inline]
    pub(super) fn item<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Fault> {
        let unwritten = self.item_unless_number(item)?;
        self.encoder.write(unwritten);
        Ok(())
    }

    #[inline]
    pub(super) fn finish(self) -> Unwritten {
        self.encoder.close(self.open, self.count);
        if self.variant.is_some() {
            self.encoder.ascend();
        }
        Ok(None)
    }

    /// Writes all the items. Once this is compiled for a type of number, it is a plain copy.
    #[inline]
    pub(super) fn collect(mut self, items: impl Iterator<Item: Serialize>) -> Unwritten {
        let (start, mut items) = (self.encoder.out.end(), items.fuse());
        if self.open.expected >= SHORTEST_RUN
            && let Some(item) = items.next()
            && let Some(first) = self.item_unless_number(&item)?
        {
            let width = usize::from(first.width);
            let mut run = self.encoder.start_run(first, self.open.expected);
            let (mut filled, mut misfit) = (1, None);
            for (slot, item) in run[width..].chunks_exact_mut(width).zip(&mut items) {
                match self.item_unless_number(&item)? {
                    Some(it) if (it.tag, it.width) == (first.tag, first.width) => {
                        slot.copy_from_slice(&it.bits.to_le_bytes()[..width]);
                        filled += 1;
                    }
                    other => {
                        misfit = other;
                        break;
                    }
                }
            }
            run.truncate(filled * width);
            if filled == self.count && items.size_hint().1 == Some(0) {
                self.encoder.write_run(self.open, first, run);
                return self.finish();
            }
            self.encoder.write(misfit);
            self.encoder.insert_one_by_one(start, first, &run);
        }
        items.try_for_each(|item| self.item(&item))?;
        self.finish()
    }
}

impl Encoder {
    /// Starts a buffer with room for `len` numbers of the type of `first`, and puts `first` in it.
    fn start_run(&mut self, first: Number, len: usize) -> Vec<u8> {
        let (mut run, width) = (std::mem::take(&mut self.scratch), usize::from(first.width));
        run.resize(len * width, 0);
        run[..width].copy_from_slice(&first.bits.to_le_bytes()[..width]);
        run
    }

    /// Makes the open list a run. Integers take the least width that holds them all.
    fn write_run(&mut self, list: Open, like: Number, run: Vec<u8>) {
        self.out.tags[list.tag_at] = tag::RUN;
        self.out.data.push(like.tag);
        match (like.tag, like.width) {
            (tag::F32 | tag::F64, _) | (_, 1) => {
                narrow::<1, 1>(&run, like.width, &mut self.out.data)
            }
            (_, 2) => narrowest::<2>(&run, &mut self.out.data),
            (_, 4) => narrowest::<4>(&run, &mut self.out.data),
            _ => narrowest::<8>(&run, &mut self.out.data),
        }
        self.scratch = run;
    }

    /// Writes the numbers that were gathered for a run as separate values, because an item of
    /// another kind has turned up. They are inserted in front of that item.
    #[cold]
    fn insert_one_by_one(&mut self, start: Position, like: Number, run: &[u8]) {
        let (tags, data) =
            (self.out.tags.split_off(start.tags), self.out.data.split_off(start.data));
        for bytes in run.chunks(like.width.into()) {
            let bits = bytes.iter().rfold(0, |bits, byte| bits << 8 | u64::from(*byte));
            self.write(Some(Number { bits, ..like }));
        }
        self.out.tags.extend(tags);
        self.out.data.extend(data);
    }
}

fn narrowest<const WIDTH: usize>(run: &[u8], out: &mut Vec<u8>) {
    // Every width divides eight, so whole words can be combined first.
    let (words, rest) = run.as_chunks::<8>();
    let mut used =
        words.iter().fold(0, |used, word| used | u64::from_le_bytes(*word)).to_le_bytes();
    used.iter_mut().zip(rest).for_each(|(used, byte)| *used |= byte);
    match (0..8).filter(|at| used[*at] != 0).map(|at| at % WIDTH).max() {
        None | Some(0) => narrow::<WIDTH, 1>(run, 1, out),
        Some(1) => narrow::<WIDTH, 2>(run, 2, out),
        Some(2 | 3) => narrow::<WIDTH, 4>(run, 4, out),
        Some(_) => narrow::<WIDTH, 8>(run, 8, out),
    }
}

/// Appends `width`, and then the first `TO` of every `FROM` bytes.
fn narrow<const FROM: usize, const TO: usize>(run: &[u8], width: u8, out: &mut Vec<u8>) {
    out.push(width);
    if TO >= FROM {
        return out.extend_from_slice(run);
    }
    let low = |number: &[u8; FROM]| std::array::from_fn::<u8, TO, _>(|at| number[at]);
    out.extend(run.as_chunks().0.iter().flat_map(low));
}

macro_rules! tuples {
    ($($tuple:ident::$add:ident),*) => {$(
        impl ser::$tuple for List<'_> {
            type Ok = Option<Number>;
            type Error = Fault;

            #[inline]
            fn $add<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Fault> {
                self.item(item)
            }

            #[inline]
            fn end(self) -> Unwritten {
                self.finish()
            }
        }
    )*};
}

tuples!(
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field
);
