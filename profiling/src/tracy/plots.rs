//! Counters as plots. Most stay the same from frame to frame, so only changes are sent.

use std::sync::{Mutex, PoisonError};

use tracy_client::{Client, PlotConfiguration, PlotFormat, PlotLineStyle, PlotName};

use super::client::Viewer;

/// A value that stays is sent again after this many frames, since a plot's line ends at its last point.
const MOST_REPEATS: u32 = 60;

struct Plot {
    name: &'static str,
    /// Tracy tells plots apart by their names' addresses.
    leaked: PlotName,
    sent: Option<(Viewer, f64)>,
    repeats: u32,
}

struct Plots {
    all: Vec<Plot>,
    /// Counters come in the same order in every frame.
    next: usize,
}

static PLOTS: Mutex<Plots> = Mutex::new(Plots { all: Vec::new(), next: 0 });

pub fn send(client: &Client, viewer: Viewer, name: &'static str, value: f64) {
    let Plots { all, next } = &mut *PLOTS.lock().unwrap_or_else(PoisonError::into_inner);
    let known = (*next..all.len()).chain(0..*next).find(|&place| all[place].name == name);
    let place = known.unwrap_or_else(|| {
        let leaked = PlotName::new_leak(name.into());
        let format = if name.ends_with("_bytes") { PlotFormat::Memory } else { PlotFormat::Number };
        client.plot_config(
            leaked,
            PlotConfiguration::default().format(format).line_style(PlotLineStyle::Stepped),
        );
        all.push(Plot { name, leaked, sent: None, repeats: 0 });
        all.len() - 1
    });
    *next = place + 1;
    let plot = &mut all[place];
    plot.repeats += 1;
    if plot.sent != Some((viewer, value)) || plot.repeats >= MOST_REPEATS {
        client.plot(plot.leaked, value);
        plot.sent = Some((viewer, value));
        plot.repeats = 0;
    }
}
