fn upgrade_effect_to_v4(fields: &mut savestone_migrate::Fields) -> savestone_migrate::StepResult {
    if fields.get::<String>("type")? == "Buff" {
        // DECIDE: is `rounds` the new name of `turns`?
        fields.rename("turns", "rounds")?;
    }
    // DECIDE: is `Stunned` the new name of `Stun`?
    if fields.get::<String>("type")? == "Stun" {
        fields.set("type", "Stunned")?;
    }
    Ok(())
}
