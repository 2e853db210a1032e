//! One record's fields, as a step sees them.

use savestone_record::hook::{Body, Member};
use savestone_record::{Fault, FaultKind};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// What a step returns. A fault ends the load, which then changes nothing.
pub type StepResult = Result<(), Fault>;

/// One record as an older build stored it. A step changes it into what the next version stored.
///
/// A step is a pure function of its fields: it uses none of today's definitions, no clock and no
/// random source, so an old save migrates the same way in every later build. For the same reason
/// it reads and writes plain types only, such as `u32`, `Vec<String>` or a struct defined beside
/// the step. A record inside it is reached with [`child`](Self::child), or moved unread as an
/// [`Opaque`](crate::Opaque).
///
/// Fields that a step does not touch stay exactly as they were. Naming a field that is not there
/// is a fault, so that a misspelling cannot lose data; ask [`contains`](Self::contains) about one
/// that old saves may leave out.
///
/// ```
/// use savestone_migrate::{Fields, StepResult, decode, record};
/// use serde::{Deserialize, Serialize};
///
/// #[record(kind = "door", version = 2, steps = [count_keys])]
/// #[derive(Serialize, Deserialize)]
/// struct Door { keys_needed: u8 }
///
/// fn count_keys(door: &mut Fields) -> StepResult {
///     door.remove("creaks")?;
///     door.rename("locked", "keys_needed")?;
///     door.retype("keys_needed", |locked: bool| Ok(u8::from(locked)))
/// }
///
/// assert_eq!(decode::<Door>(r#"{"creaks":true,"locked":true}"#)?.keys_needed, 1);
/// # Ok::<(), savestone_migrate::Fault>(())
/// ```
#[derive(Debug)]
pub struct Fields<'a>(pub(crate) Body<'a>);

/// The step of a record whose own fields stay the same, such as a root whose version rises because
/// a nested record's did.
///
/// # Errors
/// Never.
pub fn unchanged(_: &mut Fields<'_>) -> StepResult {
    Ok(())
}

/// Runs `change` on a plain JSON save before it is adopted. Use it to remove what the game's types
/// no longer accept, such as fields that were dropped years ago. Everything else keeps its text and
/// its order.
///
/// ```
/// let json = savestone_migrate::tidy(r#"{"gold":3,"debug":true}"#, |hero| hero.remove("debug"))?;
/// assert_eq!(json, r#"{"gold":3}"#);
/// # Ok::<(), savestone_migrate::Fault>(())
/// ```
///
/// # Errors
/// When the text is not JSON, or `change` fails.
pub fn tidy(
    json: &str,
    change: impl FnOnce(&mut Fields<'_>) -> StepResult,
) -> Result<String, Fault> {
    Body::edit_document(json, |body| run_step(body, change))
}

#[doc(hidden)]
#[inline]
pub fn run_step(
    body: &mut Body<'_>,
    step: impl FnOnce(&mut Fields<'_>) -> StepResult,
) -> StepResult {
    let mut fields = Fields(std::mem::replace(body, body.nested("null")));
    step(&mut fields)?;
    *body = fields.0;
    Ok(())
}

impl<'a> Fields<'a> {
    /// Whether there is a field `name`.
    pub fn contains(&self, name: &str) -> bool {
        self.0.member(name).is_ok_and(|json| json.is_some())
    }

    /// Reads a field.
    ///
    /// # Errors
    /// When it is missing, or does not fit `T`.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T, Fault> {
        let json = self.0.member(name)?.ok_or_else(|| missing(name))?;
        self.0.decode(json).map_err(|fault| fault.in_field(name))
    }

    /// Reads a field and removes it.
    ///
    /// # Errors
    /// As [`get`](Self::get).
    pub fn take<T: DeserializeOwned>(&mut self, name: &str) -> Result<T, Fault> {
        let value = self.get(name)?;
        self.remove(name).map(|()| value)
    }

    /// Adds a field.
    ///
    /// # Errors
    /// When it is already there, or `value` is or holds a record.
    pub fn insert(&mut self, name: &str, value: impl Serialize) -> StepResult {
        self.check_vacant(name)?;
        let json = self.0.encode(&value).map_err(|fault| fault.in_field(name))?;
        let name = self.0.intern(name);
        self.0.members()?.push(Member { name, json });
        Ok(())
    }

    /// Gives a field a value, whether or not it had one.
    ///
    /// # Errors
    /// When `value` is or holds a record.
    pub fn set(&mut self, name: &str, value: impl Serialize) -> StepResult {
        match self.position(name)? {
            Some(_) => self.replace(name, |body, _| body.encode(&value)),
            None => self.insert(name, value),
        }
    }

    /// Removes a field.
    ///
    /// # Errors
    /// When it is missing.
    pub fn remove(&mut self, name: &str) -> StepResult {
        let position = self.position(name)?.ok_or_else(|| missing(name))?;
        self.0.members()?.remove(position);
        Ok(())
    }

    /// Renames a field.
    ///
    /// # Errors
    /// When `from` is missing, or `to` is already there.
    pub fn rename(&mut self, from: &str, to: &str) -> StepResult {
        self.check_vacant(to)?;
        let position = self.position(from)?.ok_or_else(|| missing(from))?;
        let to = self.0.intern(to);
        self.0.members()?[position].name = to;
        Ok(())
    }

    /// Replaces a field's value by what `convert` makes of it.
    ///
    /// # Errors
    /// When the field is missing or does not fit `Old`, or `convert` fails.
    pub fn retype<Old: DeserializeOwned, New: Serialize>(
        &mut self,
        name: &str,
        convert: impl FnOnce(Old) -> Result<New, Fault>,
    ) -> StepResult {
        self.replace(name, |body, json| body.encode(&convert(body.decode(json)?)?))
    }

    /// Replaces the whole value by what `convert` makes of it: for a newtype, or for a record that
    /// changes between being a struct, an enum and a newtype.
    ///
    /// # Errors
    /// When the value does not fit `Old`, or `convert` fails.
    pub fn retype_value<Old: DeserializeOwned, New: Serialize>(
        &mut self,
        convert: impl FnOnce(Old) -> Result<New, Fault>,
    ) -> StepResult {
        let json = self.0.encode(&convert(self.0.decode(self.0.json())?)?)?;
        self.0.set_json(json);
        Ok(())
    }

    /// Replaces the text of a field, and places a fault in that field.
    pub(crate) fn replace(
        &mut self,
        name: &str,
        change: impl FnOnce(&Body<'a>, &'a str) -> Result<&'a str, Fault>,
    ) -> StepResult {
        let position = self.position(name)?.ok_or_else(|| missing(name))?;
        let old = self.0.members()?[position].json;
        let new = change(&self.0, old).map_err(|fault| fault.in_field(name))?;
        self.0.members()?[position].json = new;
        Ok(())
    }

    #[inline]
    fn position(&mut self, name: &str) -> Result<Option<usize>, Fault> {
        Ok(self.0.members()?.iter().position(|member| member.name == name))
    }

    #[inline]
    fn check_vacant(&mut self, name: &str) -> StepResult {
        self.position(name)?.map_or(Ok(()), |_| {
            Err(Fault::new(FaultKind::Step, "the field is already there").in_field(name))
        })
    }
}

fn missing(name: &str) -> Fault {
    Fault::new(FaultKind::Step, "no such field").in_field(name)
}
