//! A new project's whole program, which has `savestone-clock` and nothing else.

use savestone_clock::{BindError, Clock, ClockHost, Rate};

fn main() -> Result<(), BindError> {
    let clock = || Clock::new(Rate::per_tick(60)).with_override("world");
    let (mut played, mut loaded) = (ClockHost::new(), ClockHost::new());
    played.bind(clock())?;
    played.advance(10);
    let world = loaded.bind(clock())?;
    loaded.restore(&played.save().0);
    assert_eq!(loaded.get(&world).map(|clock| clock.time()), Some(600));
    Ok(())
}
