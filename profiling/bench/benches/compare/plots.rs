//! The results as SVG.

use std::error::Error;

use plotters::prelude::*;

use crate::Results;
use crate::entrants::{Frames, THRONG};

const FONT: (&str, u32) = ("sans-serif", 17);
/// Told apart by lightness as well as hue.
const COLORS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(0, 158, 115),
    RGBColor(86, 180, 233),
    RGBColor(120, 120, 120),
    RGBColor(230, 159, 0),
    RGBColor(204, 121, 167),
    RGBColor(213, 94, 0),
];

fn label(run: &Frames) -> String {
    let backend = run.backend.map_or(String::new(), |backend| format!(" {backend}"));
    format!("{}{backend}, {} thread{}", run.who, run.threads, if run.threads == 1 { "" } else { "s" })
}

fn scaling(results: &Results) -> Result<String, Box<dyn Error>> {
    let mut series: Vec<(String, Vec<(f64, f64)>)> = Vec::new();
    for run in results.frames.iter().filter(|run| run.scene == "town") {
        let point = (run.agents as f64, run.cost());
        match series.iter_mut().find(|series| series.0 == label(run)) {
            Some(series) => series.1.push(point),
            None => series.push((label(run), vec![point])),
        }
    }
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (760, 420)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .margin(20)
            .x_label_area_size(44)
            .y_label_area_size(70)
            .build_cartesian_2d((7e2..1.5e6).log_scale(), (10.0..1e5).log_scale())?;
        let whole = |value: &f64| format!("{value:.0}");
        (chart.configure_mesh().light_line_style(TRANSPARENT).label_style(FONT))
            .x_desc("agents in town")
            .y_desc("ns an agent, median frame")
            .x_label_formatter(&whole)
            .y_label_formatter(&whole)
            .draw()?;
        for ((name, points), color) in series.into_iter().zip(COLORS) {
            let line = LineSeries::new(points, color.filled().stroke_width(2)).point_size(4);
            chart
                .draw_series(line)?
                .label(name)
                .legend(move |(x, y)| Circle::new((x + 8, y), 5, color.filled()));
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperRight)
            .label_font(FONT)
            .background_style(WHITE)
            .draw()?;
    }
    Ok(svg)
}

fn jobs(run: &Frames) -> Result<String, Box<dyn Error>> {
    let jobs = run.state.iter().flat_map(|state| &state.profile.jobs);
    let mut costs: Vec<_> =
        jobs.map(|job| (&job.name, job.mean.as_secs_f64() * 1e9 / run.agents as f64)).collect();
    costs.sort_by(|a, b| a.1.total_cmp(&b.1));
    costs.drain(..costs.len().saturating_sub(16));
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (760, 460)).into_drawing_area();
        area.fill(&WHITE)?;
        let longest = costs.last().map_or(1.0, |cost| cost.1);
        let mut chart = ChartBuilder::on(&area)
            .margin(20)
            .x_label_area_size(44)
            .y_label_area_size(150)
            .build_cartesian_2d(0.0..1.05 * longest, (0..costs.len() - 1).into_segmented())?;
        let name = |row: &SegmentValue<usize>| match row {
            SegmentValue::CenterOf(row) => costs[*row].0.clone(),
            _ => String::new(),
        };
        (chart.configure_mesh().disable_y_mesh().light_line_style(TRANSPARENT).label_style(FONT))
            .x_desc(format!("ns an agent: the costliest jobs, town of {}, 1 thread", run.agents))
            .y_labels(costs.len())
            .y_label_formatter(&name)
            .draw()?;
        let bars = Histogram::horizontal(&chart).style(COLORS[0].filled()).margin(3);
        chart.draw_series(bars.data(costs.iter().map(|cost| cost.1).enumerate()))?;
    }
    Ok(svg)
}

/// Each plot's file name and text.
pub fn draw(results: &Results) -> Result<Vec<(&'static str, String)>, Box<dyn Error>> {
    let mut plots = vec![("scaling.svg", scaling(results)?)];
    if let Some(run) = results.find(THRONG, "town", 100_000, 1) {
        plots.push(("jobs.svg", jobs(run)?));
    }
    Ok(plots)
}
