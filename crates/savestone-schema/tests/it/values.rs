//! The small types that records are made of.

use savestone_record::{FaultKind, decode, encode};
use savestone_schema::{ItemId, Scope, Stock};

#[test]
fn a_name_comes_back_and_sorts_as_its_text() {
    let texts = ["", "a", "a@", "ab", "b", "sixteen_letters@"];
    let ids = texts.map(|text| ItemId::new(text).unwrap());
    assert!(ids.is_sorted());
    assert_eq!(ids.each_ref().map(ItemId::as_str), texts);
    assert_eq!(decode::<[ItemId; 6]>(&encode(&ids).unwrap()), Ok(ids));
}

#[test]
fn a_name_that_does_not_fit_is_refused_rather_than_cut() {
    for text in ["seventeen_letters", "a b", "a\0", "blé"] {
        let fault = decode::<ItemId>(&encode(text).unwrap()).unwrap_err();
        assert_eq!(fault.kind(), FaultKind::Shape, "{text:?}");
    }
    assert_eq!([Scope::new("", "home"), Scope::new("world", "")], [None; 2]);
}

#[test]
fn a_stock_says_how_much_really_moved() {
    let (mut stock, wood) = (Stock::default(), ItemId::new("wood").unwrap());
    assert_eq!([stock.add(wood, 3), stock.add(wood, u32::MAX)], [3, u32::MAX - 3]);
    assert_eq!([stock.take(wood, u32::MAX - 1), stock.take(wood, 5)], [u32::MAX - 1, 1]);
    assert_eq!(stock, Stock::default());
}
