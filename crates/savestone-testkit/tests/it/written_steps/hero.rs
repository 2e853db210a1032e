fn upgrade_hero_to_v2(fields: &mut savestone_migrate::Fields) -> savestone_migrate::StepResult {
    use savestone_migrate::Opaque;
    use savestone_migrate::tidy;
    fields.each("bags", |fields| {
        fields.retype_value(|mut items: Vec<Opaque>| {
            for item in &mut items {
                *item = Opaque::parse(&tidy(item.json().text(), |fields| {
                    fields.retype_value(|mut items: Vec<Opaque>| {
                        if items[1].json().text() != "null" {
                            items[1] = Opaque::parse(&tidy(items[1].json().text(), |fields| {
                                // DECIDE: is `coins` the new name of `gold`?
                                fields.rename("gold", "coins")?;
                                Ok(())
                            })?)?;
                        }
                        Ok(items)
                    })?;
                    Ok(())
                })?)?;
            }
            Ok(items)
        })?;
        Ok(())
    })?;
    // DECIDE: `debug` is gone. Is its value needed elsewhere?
    fields.remove("debug")?;
    // DECIDE: is `hitpoints` the new name of `hit_points`?
    fields.rename("hit_points", "hitpoints")?;
    // DECIDE: `hero.hitpoints` has another type. What should an old value become?
    fields.retype("hitpoints", |old: i64| Ok(old.clamp(u16::MIN.into(), u16::MAX.into())))?;
    fields.each("jobs", |fields| {
        fields.edit_variant("Haul", |fields| {
            // DECIDE: `hero.jobs[]::Haul.load` has another type. What should an old value become?
            fields.retype("load", |old: u32| Ok(u8::try_from(old).unwrap_or(u8::MAX)))?;
            Ok(())
        })?;
        fields.edit_variant("Idle", |fields| {
            // DECIDE: `since` is new. What should an old save get?
            fields.insert("since", 0)?;
            Ok(())
        })?;
        // DECIDE: is `Wizard` the new name of `Mage`?
        fields.rename_variant("Mage", "Wizard")?;
        if fields.variant()? == "Sing" {
            // DECIDE: `Sing` is gone. What should it become?
            fields.retype_value(|_: Opaque| Opaque::parse("{\"Haul\":{\"load\":1}}"))?;
        }
        Ok(())
    })?;
    // DECIDE: is `title` the new name of `nick`?
    if fields.contains("nick") {
        fields.rename("nick", "title")?;
    }
    // DECIDE: what did a missing `nick` stand for?
    if !fields.contains("title") {
        fields.insert("title", "")?;
    }
    fields.edit("plan", |fields| {
        fields.edit_variant("Both", |fields| {
            fields.retype_value(|mut items: Vec<Opaque>| {
                for item in &mut items {
                    *item = Opaque::parse(&tidy(item.json().text(), |fields| {
                        upgrade_hero_to_v2_part_0(fields)?;
                        Ok(())
                    })?)?;
                }
                Ok(items)
            })?;
            Ok(())
        })?;
        fields.edit_variant("Wait", |fields| {
            // DECIDE: is `turns` the new name of `ticks`?
            fields.rename("ticks", "turns")?;
            Ok(())
        })?;
        Ok(())
    })?;
    // DECIDE: `speed` is no longer optional. What should `None` become?
    if fields.get::<Option<Opaque>>("speed")?.is_none() {
        fields.set("speed", 0.0)?;
    }
    // DECIDE: `home` is new. What should an old save get?
    fields.insert("home", Opaque::parse("{\"x\":1}")?)?;
    Ok(())
}

fn upgrade_hero_to_v2_part_0(fields: &mut savestone_migrate::Fields) -> savestone_migrate::StepResult {
    use savestone_migrate::Opaque;
    use savestone_migrate::tidy;
    fields.edit_variant("Both", |fields| {
        fields.retype_value(|mut items: Vec<Opaque>| {
            for item in &mut items {
                *item = Opaque::parse(&tidy(item.json().text(), |fields| {
                    upgrade_hero_to_v2_part_0(fields)?;
                    Ok(())
                })?)?;
            }
            Ok(items)
        })?;
        Ok(())
    })?;
    fields.edit_variant("Wait", |fields| {
        // DECIDE: is `turns` the new name of `ticks`?
        fields.rename("ticks", "turns")?;
        Ok(())
    })?;
    Ok(())
}
