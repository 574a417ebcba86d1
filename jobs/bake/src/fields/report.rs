//! Measures a field against rays, on pairs that it was not trained on.

use std::fmt;
use std::time::Instant;

use glam::Vec3;
use throng::Level;
use throng::fields::{Field, FieldAnswer, FieldKind, FieldQuery, SourceId};

use super::BakeError;
use super::probe::Probe;

const MAX_PAIRS: usize = 10_000_000;
const BATCH: usize = 512;

/// How one way of answering compares with rays. A clear line counts as the positive.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// Clear lines answered as clear.
    pub true_clear: usize,
    /// Blocked lines answered as clear: seeing through a wall.
    pub false_clear: usize,
    /// Blocked lines answered as blocked.
    pub true_blocked: usize,
    /// Clear lines answered as blocked.
    pub false_blocked: usize,
    /// Pairs that went to a ray. They are counted above too, as right.
    pub rays: usize,
    /// Wall-clock time for each query in warm batches, those rays included.
    pub nanoseconds: f64,
}

/// Nothing out of nothing is `empty`.
fn share(part: usize, whole: usize, empty: f64) -> f64 {
    if whole == 0 { empty } else { part as f64 / whole as f64 }
}

impl Score {
    /// Pairs tried.
    pub fn pairs(&self) -> usize {
        self.true_clear + self.false_clear + self.true_blocked + self.false_blocked
    }

    /// The share of answers that are right.
    pub fn accuracy(&self) -> f64 {
        share(self.true_clear + self.true_blocked, self.pairs(), 1.0)
    }

    /// The share of "clear" answers that are right.
    pub fn precision(&self) -> f64 {
        share(self.true_clear, self.true_clear + self.false_clear, 1.0)
    }

    /// The share of clear lines that are found.
    pub fn recall(&self) -> f64 {
        1.0 - self.false_blocked_rate()
    }

    /// The harmonic mean of precision and recall.
    pub fn f1(&self) -> f64 {
        share(2 * self.true_clear, 2 * self.true_clear + self.false_clear + self.false_blocked, 1.0)
    }

    /// The share of blocked lines answered as clear.
    pub fn false_clear_rate(&self) -> f64 {
        share(self.false_clear, self.false_clear + self.true_blocked, 0.0)
    }

    /// The share of clear lines answered as blocked.
    pub fn false_blocked_rate(&self) -> f64 {
        share(self.false_blocked, self.false_blocked + self.true_clear, 0.0)
    }

    /// The share of pairs that went to a ray.
    pub fn ray_rate(&self) -> f64 {
        share(self.rays, self.pairs(), 0.0)
    }

    /// The accuracy of always giving the commoner answer.
    pub fn majority_baseline(&self) -> f64 {
        let clear = share(self.true_clear + self.false_blocked, self.pairs(), 1.0);
        clear.max(1.0 - clear)
    }

    fn count(&mut self, answered_blocked: bool, is_blocked: bool) {
        *match (answered_blocked, is_blocked) {
            (false, false) => &mut self.true_clear,
            (false, true) => &mut self.false_clear,
            (true, true) => &mut self.true_blocked,
            (true, false) => &mut self.false_blocked,
        } += 1;
    }
}

/// A field beside the rays that it would replace. It displays as a table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The field's kind.
    pub kind: FieldKind,
    /// The field guessing at every pair. `None` for the exact kind, which never guesses.
    pub alone: Option<Score>,
    /// The field leaving doubtful pairs to rays.
    pub hybrid: Score,
    /// Rays alone.
    pub rays: Score,
    /// Bytes in the field's loaded partitions.
    pub field_bytes: usize,
    /// Bytes in the level that rays need.
    pub level_bytes: usize,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns = [
            self.alone.map(|score| (self.kind.name(), score, self.field_bytes)),
            Some((
                if self.alone.is_some() { "hybrid" } else { "exact+rays" },
                self.hybrid,
                self.field_bytes + self.level_bytes,
            )),
            Some(("ray", self.rays, self.level_bytes)),
        ];
        let mut row = |name: &str, cell: &dyn Fn(&str, &Score, usize) -> String| {
            write!(f, "{name:<24}")?;
            columns
                .iter()
                .flatten()
                .try_for_each(|(name, score, bytes)| write!(f, "{:>12}", cell(name, score, *bytes)))?;
            writeln!(f)
        };
        row(&format!("{} independent pairs", self.rays.pairs()), &|name, _, _| name.into())?;
        for (name, measure) in [
            ("accuracy", Score::accuracy as fn(&Score) -> f64),
            ("precision", Score::precision),
            ("recall", Score::recall),
            ("F1", Score::f1),
            ("majority baseline", Score::majority_baseline),
            ("false clear", Score::false_clear_rate),
            ("false blocked", Score::false_blocked_rate),
            ("sent to a ray", Score::ray_rate),
        ] {
            row(name, &|_, score, _| format!("{:.2}%", 100.0 * measure(score)))?;
        }
        row("bytes", &|_, _, bytes| bytes.to_string())?;
        row("ns per query", &|_, score, _| format!("{:.1}", score.nanoseconds))
    }
}

/// Up to 10 million queries like a game's, from the field's loaded sources in random order.
///
/// Each target is 1 to 1.8 m above a floor, and the floors are sampled evenly within the field's range. Where
/// there is no floor, it is a point in the air. No bake uses these directions.
pub fn test_pairs(
    level: &Level,
    field: &Field,
    count: usize,
    seed: u64,
) -> Result<Vec<FieldQuery>, BakeError> {
    let probe = Probe::for_field(level, field)?;
    throng::fields::raw::require(count <= MAX_PAIRS, "pairs", "at most 10,000,000")?;
    let loaded = |&(id, _): &(SourceId, Vec3)| field.partition_of(id).is_some_and(|p| field.is_loaded(p));
    let sources: Vec<_> = (0..).map(SourceId).zip(field.sources()).filter(loaded).collect();
    let mut rng = fastrand::Rng::with_seed(seed ^ 0x7e57);
    let chosen: Vec<_> = (0..count).map_while(|_| rng.choice(&sources).copied()).collect();
    let targets = probe.standing_points(
        &chosen.iter().map(|source| source.1).collect::<Vec<_>>(),
        field.range(),
        &mut rng,
    );
    Ok(chosen.iter().zip(targets).map(|(&(source, _), target)| FieldQuery { source, target }).collect())
}

/// Scores and times a field on `queries`, such as those of [`test_pairs`].
pub fn report(level: &Level, field: &Field, queries: &[FieldQuery]) -> Result<Report, BakeError> {
    let probe = Probe::for_field(level, field)?;
    let sources: Vec<Vec3> = field.sources().collect();
    let known = queries.iter().all(|query| (query.source.0 as usize) < sources.len());
    throng::fields::raw::require(known, "queries", "from the field's sources")?;

    let measure = |field: Option<&Field>| -> Result<_, BakeError> {
        let mut answers = vec![FieldAnswer::Undecided; queries.len()];
        let mut blocked = vec![false; queries.len()];
        let mut undecided = Vec::new();
        let mut fastest = f64::MAX;
        for _ in 0..2 {
            let start = Instant::now();
            for ((queries, answers), blocked) in
                queries.chunks(BATCH).zip(answers.chunks_mut(BATCH)).zip(blocked.chunks_mut(BATCH))
            {
                field.map_or(Ok(()), |field| field.query(&probe.kernels, queries, answers))?;
                undecided.clear();
                undecided.extend((0..queries.len()).filter(|&i| answers[i] == FieldAnswer::Undecided));
                let segments =
                    undecided.iter().map(|&i| (sources[queries[i].source.0 as usize], queries[i].target));
                undecided.iter().zip(probe.blocked(segments)).for_each(|(&i, hit)| blocked[i] = hit);
            }
            fastest = fastest.min(start.elapsed().as_secs_f64());
        }
        Ok((answers, blocked, fastest * 1e9 / queries.len().max(1) as f64))
    };
    let by_ray = measure(None)?;
    let score = |(answers, blocked, nanoseconds): &(Vec<FieldAnswer>, Vec<bool>, f64)| {
        let mut score = Score { nanoseconds: *nanoseconds, ..Score::default() };
        for ((&answer, &hit), &truth) in answers.iter().zip(blocked).zip(&by_ray.1) {
            score.count(hit || answer == FieldAnswer::Blocked, truth);
            score.rays += usize::from(answer == FieldAnswer::Undecided);
        }
        score
    };
    let score_as = |hybrid| {
        let mut field = field.clone();
        field.set_hybrid(hybrid);
        measure(Some(&field)).map(|measured| score(&measured))
    };
    Ok(Report {
        kind: field.kind(),
        alone: (field.kind() != FieldKind::Exact).then(|| score_as(false)).transpose()?,
        hybrid: score_as(true)?,
        rays: score(&by_ray),
        field_bytes: field.loaded_bytes(),
        level_bytes: probe.bytes(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn measures_match_values_worked_on_paper() {
        let mut score = Score::default();
        for (answered_blocked, is_blocked, count) in
            [(false, false, 30), (false, true, 20), (true, true, 40), (true, false, 10)]
        {
            (0..count).for_each(|_| score.count(answered_blocked, is_blocked));
        }
        assert_eq!([score.accuracy(), score.precision(), score.recall()], [0.7, 0.6, 0.75]);
        assert_eq!([score.f1(), score.false_clear_rate()], [2.0 / 3.0, 1.0 / 3.0]);
        assert_eq!([score.false_blocked_rate(), score.majority_baseline()], [0.25, 0.6]);
    }
}
