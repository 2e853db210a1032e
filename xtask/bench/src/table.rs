//! The results as Markdown, a row at a time.

use std::time::Duration;

/// How we should compare with a peer.
#[derive(Clone, Copy)]
pub enum Target {
    TimesFaster(f64),
    Within(f64),
    /// The row is there to be seen, win or lose.
    None,
}

pub struct Table {
    pub targets: usize,
    pub missed: usize,
}

impl Table {
    pub fn begin() -> Self {
        println!("| job | Savestone | beside | its figure | result | target |");
        println!("| --- | --: | --- | --: | --- | --- |");
        Self { targets: 0, missed: 0 }
    }

    pub fn versus(
        &mut self,
        job: &str,
        ours: Duration,
        peer: &str,
        theirs: Duration,
        target: Target,
    ) {
        let speed = theirs.as_secs_f64() / ours.as_secs_f64();
        let result = match speed {
            1.0.. => format!("{speed:.2}x faster"),
            _ => format!("{:.2}x slower", speed.recip()),
        };
        let target = match target {
            Target::TimesFaster(least) => Some((format!("{least}x faster"), speed >= least)),
            Target::Within(most) => Some((format!("within {most}x"), speed.recip() <= most)),
            Target::None => None,
        };
        self.row([job, &shown(ours), peer, &shown(theirs), &result], target);
    }

    /// A figure of ours that should be at most `most` times another.
    pub fn ratio(&mut self, job: &str, ours: f64, base: &str, theirs: f64, unit: &str, most: f64) {
        let (ratio, amount) = (ours / theirs, |value: f64| format!("{value:.2} {unit}"));
        let target = Some((
            format!("at most {most:.3}").trim_end_matches(['0', '.']).to_owned() + "x",
            ratio <= most,
        ));
        self.row([job, &amount(ours), base, &amount(theirs), &format!("{ratio:.3}x")], target);
    }

    pub fn row(&mut self, cells: [&str; 5], target: Option<(String, bool)>) {
        self.targets += usize::from(target.is_some());
        self.missed += usize::from(matches!(target, Some((_, false))));
        let verdict = match target {
            Some((target, true)) => format!("{target}: met"),
            Some((target, false)) => format!("{target}: **missed**"),
            None => String::new(),
        };
        println!("| {} | {verdict} |", cells.join(" | "));
    }
}

/// To three significant digits.
pub fn shown(time: Duration) -> String {
    let (value, unit) = match time.as_secs_f64() {
        seconds @ 1.0.. => (seconds, "s"),
        seconds @ 1e-3.. => (seconds * 1e3, "ms"),
        seconds => (seconds * 1e6, "µs"),
    };
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.decimals$} {unit}")
}
