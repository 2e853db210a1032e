//! A nested record steps up from its own version, wherever it is found.

use savestone_record::{Fault, decode, encode};
use savestone_schema::AnimalRecord;

fn main() -> Result<(), Fault> {
    let old = r#"{"hunger":12,"id":3,"keeper":1,"species":"Chicken","village":1}"#;
    let animal: AnimalRecord = decode(old)?;
    println!("as it was saved: {old}");
    println!("as it is today:  {}", encode(&animal)?);
    Ok(())
}
