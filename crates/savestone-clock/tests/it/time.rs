//! Exact time, and who drives it.

use savestone_clock::{Clock, ClockState, Rate, SavedClocks};

use crate::{at, host, save, times};

#[test]
fn time_never_drifts_across_saves() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let (units, per) = (random.u32(0..1000), random.u32(1..1000));
        let mut live = host([Clock::new(Rate::new(units, per).unwrap()).with_override("a")]);
        let mut total = 0;
        for _ in 0..20 {
            let ticks = random.u64(0..50);
            live.advance(ticks);
            total += ticks;
            let saved = save(&live);
            live = host([at(0).with_override("a")]);
            live.restore(&saved);
        }
        assert_eq!(times(&live), [total * u64::from(units) / u64::from(per)]);
    }
}

#[test]
fn a_pause_is_saved_and_ends_on_resume() {
    let mut live = host([at(5).with_override("a")]);
    live.get_mut("a").unwrap().pause();
    let mut loaded = host([at(0).with_override("a")]);
    loaded.restore(&save(&live));
    loaded.advance(3);
    assert_eq!(times(&loaded), [5]);
    loaded.get_mut("a").unwrap().resume();
    loaded.advance(3);
    assert_eq!(times(&loaded), [8]);
}

#[test]
fn a_change_of_rate_keeps_the_progress_to_the_next_unit() {
    let mut state = ClockState::new(Rate::new(1, 10).unwrap());
    state.advance(5);
    state.set_rate(Rate::new(1, 4).unwrap());
    assert_eq!([state.advance(1), state.advance(1)], [0, 1]);
}

#[test]
fn time_stops_at_its_limit() {
    let mut state = ClockState::new(Rate::per_tick(u32::MAX));
    assert_eq!([state.advance(u64::MAX), state.advance(1)], [u64::MAX, 0]);
}

#[test]
fn a_host_drives_only_its_own_clocks() {
    let mut first = host([at(0).with_override("a"), at(0).with_override("b")]);
    let second = first.clone();
    let unbound = first.unbind("b").unwrap();
    first.advance(4);
    assert_eq!((times(&first), times(&second), unbound.state.time()), (vec![4], vec![0, 0], 0));
}

#[test]
fn an_impossible_save_is_refused() {
    let entry = |ticks, remainder| {
        let rate = format!(r#""rate":{{"units":1,"ticks":{ticks}}}"#);
        format!(
            r#"{{"id":"a","state":{{"time":0,{rate},"remainder":{remainder},"paused":false}}}}"#
        )
    };
    for (entries, cause) in [
        (entry(0, 0), "nonzero"),
        (entry(3, 3), "remainder must be less"),
        ([entry(3, 0), entry(3, 1)].join(","), "clock `a` is saved twice"),
    ] {
        let error = serde_json::from_str::<SavedClocks>(&format!("[{entries}]")).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
