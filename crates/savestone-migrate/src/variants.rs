//! Steps over an enum, as serde tags it by default: `"Name"` or `{"Name":…}`.

use savestone_record::{Fault, FaultKind};

use crate::{Fields, StepResult};

impl Fields<'_> {
    /// The name of the variant that this value is.
    ///
    /// # Errors
    /// When the value is not an enum.
    pub fn variant(&self) -> Result<String, Fault> {
        let json = self.0.json();
        if json.starts_with('"') {
            return self.0.decode(json);
        }
        match self.0.nested(json).members()?.as_slice() {
            [only] => Ok(only.name.to_owned()),
            _ => Err(Fault::new(FaultKind::Step, "expected an enum")),
        }
    }

    /// Renames the variant `from`, and leaves any other alone.
    ///
    /// ```
    /// use savestone_migrate::{decode, record};
    /// use serde::{Deserialize, Serialize};
    ///
    /// #[record(kind = "class", version = 2, steps = [|c| c.rename_variant("Mage", "Wizard")])]
    /// #[derive(Serialize, Deserialize, Debug, PartialEq)]
    /// enum Class { Knight, Wizard { mana: u32 } }
    ///
    /// let party: Vec<Class> = decode(r#"["Knight",{"Mage":{"mana":3}}]"#)?;
    /// assert_eq!(party, [Class::Knight, Class::Wizard { mana: 3 }]);
    /// # Ok::<(), savestone_migrate::Fault>(())
    /// ```
    ///
    /// # Errors
    /// When the value is not an enum.
    pub fn rename_variant(&mut self, from: &str, to: &str) -> StepResult {
        if self.variant()? != from {
            Ok(())
        } else if self.contains(from) {
            self.rename(from, to)
        } else {
            self.retype_value(|_: String| Ok(to))
        }
    }

    /// Changes the content of the variant `name`, and leaves any other alone. A variant without
    /// content starts with no fields, and has content from then on if `change` gives it some.
    ///
    /// To reach a record that is a variant's whole content, call [`child`](Self::child) with the
    /// variant's name.
    ///
    /// # Errors
    /// When the value is not an enum, or `change` fails.
    pub fn edit_variant(
        &mut self,
        name: &str,
        change: impl FnOnce(&mut Fields<'_>) -> StepResult,
    ) -> StepResult {
        if self.variant()? != name {
            return Ok(());
        }
        if self.contains(name) {
            return self.edit(name, change);
        }
        let content = crate::children::edit_plain(&self.0, "{}", change)?;
        if content != "{}" {
            self.0.set_json("{}");
            self.insert(name, ())?;
            self.replace(name, |_, _| Ok(content))?;
        }
        Ok(())
    }
}
