//! A DLC's clock keeps its time while the DLC is switched off.

use std::error::Error;

use savestone_clock::{Clock, ClockHost, Rate};

fn main() -> Result<(), Box<dyn Error>> {
    let mut save = String::from("[]");
    for names in [&["world", "festival"][..], &["world"], &["festival", "world"]] {
        println!("playing 10 ticks with {names:?}");
        let mut host = ClockHost::new();
        for name in names {
            host.bind(Clock::new(Rate::per_tick(1)).with_override(name))?;
        }
        print!("{}", host.restore(&serde_json::from_str(&save)?));
        host.advance(10);
        for clock in host.clocks() {
            println!("  {} is at {}", clock.id(), clock.state.time());
        }
        save = serde_json::to_string(&host.save().0)?;
    }
    Ok(())
}
