//! Calls and findings over time, as bars; start at [`Chart`].

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use jiff::Timestamp;
use picket_event::EventTypes;

use crate::filter;
use crate::scan::step::Step;
use crate::terminal::count;

const HOUR: i64 = 3600;
const BARS: i64 = 120;
/// What a bar may stand for, in hours. The first that fits is taken.
const WIDTHS: [(i64, &str); 6] = [
    (1, "hour"),
    (6, "six hours"),
    (24, "day"),
    (168, "week"),
    (720, "30 days"),
    (87_660, "ten years"),
];

/// Calls and findings, by hours since 1970.
#[derive(Default)]
pub(super) struct Chart {
    hours: BTreeMap<i64, [u64; 2]>,
    undated: u64,
}

impl Chart {
    pub(super) fn add(&mut self, step: &Step) {
        let calls = u64::from(EventTypes::REQUESTS.contains(step.event_type));
        let Some(time) = filter::time(&step.time) else { return self.undated += calls };
        let hour = self.hours.entry(time.div_euclid(HOUR * 1_000_000_000)).or_default();
        *hour = [hour[0] + calls, hour[1] + step.findings.len() as u64];
    }

    pub(super) fn write(&self, out: &mut String) -> fmt::Result {
        let Some((first, last)) = self.hours.keys().next().zip(self.hours.keys().next_back())
        else {
            return Ok(());
        };
        let fits = |(width, _): &&(i64, _)| (last - first) / width < BARS;
        let (width, unit) = WIDTHS.iter().find(fits).unwrap_or(&WIDTHS[WIDTHS.len() - 1]);
        let mut bars = BTreeMap::<i64, [u64; 2]>::new();
        for (hour, [calls, findings]) in &self.hours {
            let bar = bars.entry(hour.div_euclid(*width)).or_default();
            *bar = [bar[0] + calls, bar[1] + findings];
        }
        let (start, end) = (first.div_euclid(*width), last.div_euclid(*width));
        let most = bars.values().map(|bar| bar[0]).max().unwrap_or(0).max(1);
        let name = |bar: i64| {
            let time = Timestamp::from_second(bar * width * HOUR).unwrap_or_default();
            time.strftime(if *width < 24 { "%Y-%m-%d %H:00" } else { "%Y-%m-%d" }).to_string()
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
