//! Calls and findings over time, as bars; start at [`Chart`].

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use jiff::Timestamp;
use picket_event::EventTypes;

use crate::filter;
use crate::scan::step::Step;
use crate::terminal::count;

/// In seconds, and in minutes.
const MINUTE: i64 = 60;
const DAY: i64 = 1440;
/// The most, and how many there is room for at the least.
const BARS: i64 = 120;
const FEWEST_BARS: i64 = 20;
/// What a bar may stand for, in minutes. The first that fits is taken.
const WIDTHS: [(i64, &str); 8] = [
    (1, "minute"),
    (10, "ten minutes"),
    (60, "hour"),
    (360, "six hours"),
    (DAY, "day"),
    (7 * DAY, "week"),
    (30 * DAY, "30 days"),
    (3652 * DAY, "ten years"),
];

/// Calls and findings, by minutes since 1970.
#[derive(Default)]
pub(super) struct Chart {
    minutes: BTreeMap<i64, [u64; 2]>,
    undated: u64,
}

impl Chart {
    pub(super) fn add(&mut self, step: &Step) {
        let calls = u64::from(EventTypes::REQUESTS.contains(step.event_type));
        let Some(time) = filter::time(&step.time) else { return self.undated += calls };
        let minute = self.minutes.entry(time.div_euclid(MINUTE * 1_000_000_000)).or_default();
        *minute = [minute[0] + calls, minute[1] + step.findings.len() as u64];
    }

    pub(super) fn write(&self, out: &mut String) -> fmt::Result {
        let Some((first, last)) = self.minutes.keys().next().zip(self.minutes.keys().next_back())
        else {
            return Ok(());
        };
        let fits = |(width, _): &&(i64, _)| (last - first) / width < BARS;
        let (width, unit) = WIDTHS.iter().find(fits).unwrap_or(&WIDTHS[WIDTHS.len() - 1]);
        let mut bars = BTreeMap::<i64, [u64; 2]>::new();
        for (minute, [calls, findings]) in &self.minutes {
            let bar = bars.entry(minute.div_euclid(*width)).or_default();
            *bar = [bar[0] + calls, bar[1] + findings];
        }
        let (start, end) = (first.div_euclid(*width), last.div_euclid(*width));
        let end = end.max(start + FEWEST_BARS - 1);
        let most = bars.values().map(|bar| bar[0]).max().unwrap_or(0).max(1);
        let name = |bar: i64| {
            let time = Timestamp::from_second(bar * width * MINUTE).unwrap_or_default();
            time.strftime(if *width < DAY { "%Y-%m-%d %H:%M" } else { "%Y-%m-%d" }).to_string()
        };
        write!(
            out,
            "<h2>Activity</h2><p class=dim>Tool calls by {unit}, up to {most}, in UTC. A red mark stands for findings.</p>\
             <svg role=img aria-label=\"Tool calls over time\" viewBox=\"0 0 {} 110\" preserveAspectRatio=none>",
            (end - start + 1) * 10
        )?;
        for (bar, [calls, findings]) in &bars {
            let (x, height) = ((bar - start) * 10 + 1, (calls * 100).div_ceil(most));
            let title = format!(
                "{}: {}, {}",
                name(*bar),
                count(*calls, "call"),
                count(*findings, "finding")
            );
            write!(
                out,
                "<g><title>{title}</title><rect x={x} y={} width=8 height={height} />",
                100 - height
            )?;
            if *findings > 0 {
                write!(out, "<rect class=found x={x} y=104 width=8 height=6 />")?;
            }
            *out += "</g>";
        }
        write!(
            out,
            "</svg><p class=\"axis dim\"><span>{}</span><span>{}</span></p>",
            name(start),
            name(end)
        )?;
        if self.undated > 0 {
            write!(
                out,
                "<p class=dim>Not drawn, for want of a time: {}.</p>",
                count(self.undated, "call")
            )?;
        }
        Ok(())
    }
}
