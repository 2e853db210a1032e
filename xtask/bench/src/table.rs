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

impl Target {
    /// This target where `applies`, and none elsewhere.
    pub fn only_if(self, applies: bool) -> Self {
        if applies { self } else { Self::None }
    }
}

#[derive(Default)]
pub struct Table {
    pub targets: usize,
    pub missed: usize,
    /// Whether the last thing printed was a row of this table.
    is_open: bool,
}

impl Table {
    pub fn heading(&mut self, title: &str) {
        println!("\n## {title}");
        self.is_open = false;
    }

    /// A table of another shape, with figures in every column but the first.
    pub fn grid(&mut self, heads: &[String], rows: &[Vec<String>]) {
        println!("\n| {} |\n| --- |{}", heads.join(" | "), " --: |".repeat(heads.len() - 1));
        rows.iter().for_each(|row| println!("| {} |", row.join(" | ")));
        self.is_open = false;
    }

    /// A time with nothing beside it.
    pub fn alone(&mut self, job: &str, ours: Duration) {
        self.row([job, &shown(ours), "", "", ""], None);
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

    /// Megabytes of ours that should be at most `most` times another figure.
    pub fn sizes(&mut self, job: &str, ours: f64, base: &str, theirs: f64, most: f64) {
        let ratio = ours / theirs;
        let target = Some((
            format!("at most {most:.3}").trim_end_matches(['0', '.']).to_owned() + "x",
            ratio <= most,
        ));
        let (ours, theirs) = (shown_megabytes(ours), shown_megabytes(theirs));
        self.row([job, &ours, base, &theirs, &format!("{ratio:.3}x")], target);
    }

    pub fn row(&mut self, cells: [&str; 5], target: Option<(String, bool)>) {
        if !std::mem::replace(&mut self.is_open, true) {
            println!("\n| job | Savestone | beside | its figure | result | target |");
            println!("| --- | --: | --- | --: | --- | --- |");
        }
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

pub fn shown(time: Duration) -> String {
    let (value, unit) = match time.as_secs_f64() {
        seconds @ 1.0.. => (seconds, "s"),
        seconds @ 1e-3.. => (seconds * 1e3, "ms"),
        seconds => (seconds * 1e6, "µs"),
    };
    three_digits(value, unit)
}

pub fn shown_megabytes(megabytes: f64) -> String {
    if megabytes < 1.0 {
        three_digits(megabytes * 1e3, "KB")
    } else {
        three_digits(megabytes, "MB")
    }
}

fn three_digits(value: f64, unit: &str) -> String {
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.decimals$} {unit}")
}
