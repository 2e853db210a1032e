//! Everything that the kit concludes from the name of a type, because serde has no way to say it.
//!
//! Such names are not stable, so each function says what fails when its assumption stops holding.

/// Whether this is the enum by which serde's derive numbers fields or variants. Pinned by
/// `no_sample_holds_what_the_old_build_could_not_have_written`.
pub(super) fn is_derived_identifier(type_name: &str) -> bool {
    type_name.contains("::__Field")
}

/// Whether this is the key of an adjacently tagged enum. Pinned by
/// `a_tagged_enum_that_is_no_record_cannot_be_frozen_in_silence`.
pub(super) fn is_tag_or_content(type_name: &str) -> bool {
    type_name.ends_with("::TagOrContentField") || type_name.ends_with("::TagContentOtherField")
}

/// Whether this visitor reads an array. One that is not recognised is traced element by element,
/// which takes longer and gives the same layout.
pub(super) fn is_array_visitor(type_name: &str) -> bool {
    type_name.contains("::ArrayVisitor<")
}

/// Whether this is serde_json's `Value`, which keeps whatever it is given. Pinned by
/// `no_sample_holds_what_the_old_build_could_not_have_written`.
pub(super) fn is_json_value(type_name: &str) -> bool {
    type_name == "serde_json::value::Value"
}

/// Whether this collection is the standard library's, whose order the encoder knows how to treat.
/// One that is not recognised only has its order checked needlessly.
pub(crate) fn is_standard_collection(type_name: &str) -> bool {
    let name = type_name.trim_start_matches("core::option::Option<");
    name.starts_with("alloc::") || name.starts_with("std::")
}
