//! How a step reaches the values and the records inside its own.

use savestone_record::hook::Body;
use savestone_record::{Fault, FaultKind, Opaque, Record};

use crate::{Fields, StepResult};

impl<'a> Fields<'a> {
    /// Changes the plain struct or enum in a field. An absent `Option` is left alone.
    ///
    /// # Errors
    /// When the field is missing or holds a record, or `change` fails.
    pub fn edit(
        &mut self,
        name: &str,
        change: impl FnOnce(&mut Fields<'_>) -> StepResult,
    ) -> StepResult {
        self.replace(name, |body, json| edit_plain(body, json, change))
    }

    /// Changes each plain item of a list, or each value of a map.
    ///
    /// # Errors
    /// As [`edit`](Self::edit).
    pub fn each(
        &mut self,
        name: &str,
        mut change: impl FnMut(&mut Fields<'_>) -> StepResult,
    ) -> StepResult {
        self.replace_items(name, |body, json| edit_plain(body, json, &mut change))
    }

    /// Changes the child record in a field. `change` sees the child at exactly `version`: an older
    /// child is first stepped up to that version, and its remaining steps run afterwards. So the
    /// result does not depend on how old the child happens to be. Pass the version that the child
    /// has when you write the step. An absent `Option` is left alone.
    ///
    /// ```
    /// use savestone_migrate::{Fields, StepResult, decode, record};
    /// use serde::{Deserialize, Serialize};
    ///
    /// #[record(kind = "pet", version = 2, steps = [|pet| pet.insert("leashed", false)])]
    /// #[derive(Serialize, Deserialize)]
    /// struct Pet { leashed: bool }
    ///
    /// #[record(kind = "hero", version = 2, steps = [move_leash_to_pet])]
    /// #[derive(Serialize, Deserialize)]
    /// struct Hero { pet: Pet }
    ///
    /// fn move_leash_to_pet(hero: &mut Fields) -> StepResult {
    ///     let leashed: bool = hero.take("holds_leash")?;
    ///     hero.child::<Pet>("pet", 2, |pet| pet.set("leashed", leashed))
    /// }
    ///
    /// assert!(decode::<Hero>(r#"{"holds_leash":true,"pet":{}}"#)?.pet.leashed);
    /// # Ok::<(), savestone_migrate::Fault>(())
    /// ```
    ///
    /// # Errors
    /// When the field is missing, the child is past `version`, or a step or `change` fails.
    pub fn child<Child: Record>(
        &mut self,
        name: &str,
        version: u32,
        change: impl FnOnce(&mut Fields<'_>) -> StepResult,
    ) -> StepResult {
        self.replace(name, |body, json| edit_record::<Child>(body, json, version, change))
    }

    /// [`child`](Self::child) for each record in a list, or each value of a map.
    ///
    /// # Errors
    /// As [`child`](Self::child).
    pub fn children<Child: Record>(
        &mut self,
        name: &str,
        version: u32,
        mut change: impl FnMut(&mut Fields<'_>) -> StepResult,
    ) -> StepResult {
        self.replace_items(name, |body, json| {
            edit_record::<Child>(body, json, version, &mut change)
        })
    }

    /// Makes a new child record at exactly `version`, which you can [`insert`](Self::insert) alone
    /// or in a collection. `fill` starts with no fields, and adds those of that version. The
    /// child's later steps then apply to it.
    ///
    /// # Errors
    /// When this build does not read that version of `Child`, or `fill` fails.
    pub fn create<Child: Record>(
        &self,
        version: u32,
        fill: impl FnOnce(&mut Fields<'_>) -> StepResult,
    ) -> Result<Opaque, Fault> {
        if !(Child::OLDEST..=Child::VERSION).contains(&version) {
            let message = format!("this build has no version {version} of `{}`", Child::KIND);
            return Err(Fault::new(FaultKind::Step, message));
        }
        let mut child = Fields(self.0.nested("{}"));
        fill(&mut child).map_err(|fault| fault.in_record(Child::KIND))?;
        Opaque::parse(child.0.tagged_json(version))
    }

    fn replace_items(
        &mut self,
        name: &str,
        mut change: impl FnMut(&Body<'a>, &'a str) -> Result<&'a str, Fault>,
    ) -> StepResult {
        self.replace(name, |body, json| match json {
            "null" => Ok(json),
            _ => body.map_items(json, |item| change(body, item)),
        })
    }
}

pub(crate) fn edit_plain<'a>(
    parent: &Body<'a>,
    json: &'a str,
    change: impl FnOnce(&mut Fields<'_>) -> StepResult,
) -> Result<&'a str, Fault> {
    if json == "null" {
        return Ok(json);
    }
    let mut value = Fields(parent.nested(json));
    change(&mut value).map(|()| value.0.json())
}

fn edit_record<'a, Child: Record>(
    parent: &Body<'a>,
    json: &'a str,
    version: u32,
    change: impl FnOnce(&mut Fields<'_>) -> StepResult,
) -> Result<&'a str, Fault> {
    if json == "null" {
        return Ok(json);
    }
    let changed = parent
        .child(json, Child::DESCRIPTOR, version)
        .map(Fields)
        .and_then(|mut child| change(&mut child).map(|()| child.0.tagged_json(version)));
    changed.map_err(|fault| fault.in_record(Child::KIND))
}
