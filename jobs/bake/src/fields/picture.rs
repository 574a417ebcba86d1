//! Draws what one source sees: the truth, the field's belief, and the difference.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::path::Path;

use glam::Vec3;
use throng::Level;
use throng::fields::raw::require;
use throng::fields::{Field, FieldAnswer, FieldQuery, SourceId};

use super::BakeError;
use super::files::write_whole;
use super::probe::Probe;

const WIDTH: usize = 1024;
const HEIGHT: usize = 256;
const GAP: usize = 4;
const SKY: [u8; 3] = [150, 190, 235];

/// Writes a PNG of three panoramas from a source, each 360 by 90 degrees around the horizon.
///
/// From the top: true depth, the field's depth, and the error. Near is bright, and nothing within range is sky
/// blue. The error is red where the field sees too far and blue where it stops short; for the exact kind, whose
/// depth is its near bound, blue is where rays take over.
pub fn write_picture(path: &Path, level: &Level, field: &Field, source: SourceId) -> Result<(), BakeError> {
    let probe = Probe::for_field(level, field)?;
    let loaded = field.partition_of(source).is_some_and(|partition| field.is_loaded(partition));
    require(loaded, "source", "the number of a source that the field holds")?;
    let origin = field.sources().nth(source.0 as usize).unwrap_or_default();
    let directions: Vec<Vec3> = (0..WIDTH * HEIGHT).map(direction).collect();

    // Shades run from 0 at the source to 1 at the range, as the square root of distance.
    let shade = |depth: Option<f32>| depth.map_or(1.0, |depth| (depth / field.range()).sqrt());
    let truth: Vec<f32> = probe.depths(origin, &directions, field.range()).into_iter().map(shade).collect();
    let belief = believed_shades(&probe, field, source, origin, &directions)?;

    let gap = || std::iter::repeat_n([0; 3], GAP * WIDTH);
    let pixels: Vec<[u8; 3]> = (truth.iter().map(depth_colour).chain(gap()))
        .chain(belief.iter().map(depth_colour).chain(gap()))
        .chain(belief.iter().zip(&truth).map(|(belief, truth)| error_colour(belief - truth)))
        .collect();
    let bytes = encode(&pixels).map_err(|error| BakeError::io(path)(error.into()))?;
    write_whole(path, &bytes, false)
}

fn direction(pixel: usize) -> Vec3 {
    let longitude = ((pixel % WIDTH) as f32 + 0.5) / WIDTH as f32 * TAU;
    let latitude = (0.5 - ((pixel / WIDTH) as f32 + 0.5) / HEIGHT as f32) * FRAC_PI_2;
    Vec3::new(libm::sinf(longitude), libm::tanf(latitude), -libm::cosf(longitude)).normalize()
}

/// Bisects for the farthest target that the field calls clear, so the picture shows what a game would get.
fn believed_shades(
    probe: &Probe,
    field: &Field,
    source: SourceId,
    origin: Vec3,
    directions: &[Vec3],
) -> Result<Vec<f32>, BakeError> {
    let mut field = field.clone();
    field.set_hybrid(false);
    let mut shades = vec![0.0; directions.len()];
    let mut answers = vec![FieldAnswer::Undecided; directions.len()];
    for step in (1..=8).map(|bit| 1.0 / (1 << bit) as f32) {
        let target =
            |(&direction, shade): (&Vec3, &f32)| origin + direction * (shade + step).powi(2) * field.range();
        let queries: Vec<_> =
            directions.iter().zip(&shades).map(target).map(|target| FieldQuery { source, target }).collect();
        field.query(&probe.kernels, &queries, &mut answers)?;
        for (shade, _) in shades.iter_mut().zip(&answers).filter(|(_, answer)| **answer == FieldAnswer::Clear)
        {
            *shade += step;
        }
    }
    Ok(shades)
}

fn depth_colour(&shade: &f32) -> [u8; 3] {
    if shade > 0.98 { SKY } else { [(255.0 * (1.0 - shade)) as u8; 3] }
}

fn error_colour(error: f32) -> [u8; 3] {
    let pale = (255.0 * (1.0 - 4.0 * error.abs())) as u8;
    if error > 0.0 { [255, pale, pale] } else { [pale, pale, 255] }
}

fn encode(pixels: &[[u8; 3]]) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, WIDTH as u32, (pixels.len() / WIDTH) as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    writer.finish()?;
    Ok(bytes)
}
