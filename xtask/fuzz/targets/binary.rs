//! Any streams as a binary document, which must load exactly as its JSON does.
#![no_main]

use libfuzzer_sys::fuzz_target;
use savestone_fuzz::types::*;
use savestone_migrate::Opaque;

/// The variants of `Plain`, and then some of the types' other shapes.
fn shapes() -> Vec<u8> {
    let variants = "BCDEFGHIJKLMNOPQR".split("").filter(|name| !name.is_empty()).map(|it| (1, it));
    let others = [(2, "A"), (2, "Calm"), (1, "Angry"), (0, "m"), (0, "life"), (0, "hp"), (0, "y")];
    let longer = [(0, "a b"), (0, "b a"), (0, "t c"), (0, "t a"), (0, "a b c d e f")];
    let small = |number: usize| u8::try_from(number << 1 | 1).unwrap();
    let mut table = Vec::new();
    for (kind, names) in variants.chain(others).chain(longer) {
        table.extend([kind, small(names.split(' ').count())]);
        names
            .split(' ')
            .for_each(|it| table.extend([small(it.len())].into_iter().chain(it.bytes())));
    }
    table
}

fuzz_target!(|input: &[u8]| {
    reads_as_its_json::<Plain>(input);
    // The lengths at a document's end are hard to hit upon, so the input is also taken as streams.
    let mut streams = input.splitn(4, |byte| *byte == 0xfe);
    let [tags, data, text, more_shapes] = [(); 4].map(|()| streams.next().unwrap_or_default());
    let lengths = [data, text, tags].map(|stream| (stream.len() as u64).to_le_bytes());
    let bytes = [data, text, tags, &shapes(), more_shapes, lengths.as_flattened()].concat();
    reads_as_its_json::<Owner>(&bytes);
    reads_as_its_json::<Pet>(&bytes);
    reads_as_its_json::<Mood>(&bytes);
    reads_as_its_json::<Plain>(&bytes);
    reads_as_its_json::<Internal>(&bytes);
    reads_as_its_json::<Adjacent>(&bytes);
    reads_as_its_json::<Untagged>(&bytes);
    reads_as_its_json::<Flattening>(&bytes);
    reads_as_its_json::<Opaque>(&bytes);
});
