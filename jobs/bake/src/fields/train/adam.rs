//! The Adam optimiser (Kingma and Ba, 2015).

const FIRST_DECAY: f32 = 0.9;
const SECOND_DECAY: f32 = 0.99;
const EPSILON: f32 = 1e-12;

/// Trainable values, with their gradients and Adam's running moments.
pub struct Parameters {
    pub values: Vec<f32>,
    pub gradients: Vec<f32>,
    first: Vec<f32>,
    second: Vec<f32>,
    /// Each decay, to the power of the steps taken.
    decayed: [f32; 2],
}

impl Parameters {
    pub fn new(values: Vec<f32>) -> Self {
        let zeros = || vec![0.0; values.len()];
        Self { gradients: zeros(), first: zeros(), second: zeros(), decayed: [1.0; 2], values }
    }

    /// Values drawn evenly from `-spread..spread`.
    pub fn random(len: usize, spread: f32, rng: &mut fastrand::Rng) -> Self {
        Self::new((0..len).map(|_| (rng.f32() * 2.0 - 1.0) * spread).collect())
    }

    /// Takes a step and clears the gradients. A value with no gradient is left as it is, moments
    /// and all, since a batch touches only part of a grid.
    pub fn step(&mut self, rate: f32) {
        // The floor keeps the powers out of the denormal range.
        self.decayed = [self.decayed[0] * FIRST_DECAY, self.decayed[1] * SECOND_DECAY].map(|d| d.max(1e-20));
        let rate = rate * (1.0 - self.decayed[1]).sqrt() / (1.0 - self.decayed[0]);
        let moments = self.first.iter_mut().zip(&mut self.second);
        for ((value, gradient), (first, second)) in
            self.values.iter_mut().zip(&mut self.gradients).zip(moments)
        {
            let gradient = std::mem::take(gradient);
            let touched = f32::from(u8::from(gradient.abs() > 1e-15));
            *first += touched * (1.0 - FIRST_DECAY) * (gradient - *first);
            *second += touched * (1.0 - SECOND_DECAY) * (gradient * gradient - *second);
            *value -= touched * rate * *first / (second.sqrt() + EPSILON);
        }
    }
}

/// The share of the peak learning rate to use: a short warm-up, then a straight line to zero.
pub fn schedule(step: usize, steps: usize) -> f32 {
    let done = (step as f32 + 0.5) / steps as f32;
    (done * 30.0).min(1.0 - done)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_steps_match_values_worked_on_paper() {
        let mut parameters = Parameters::new(vec![1.0, 5.0]);
        parameters.gradients[0] = 2.0;
        parameters.step(0.1);
        assert!((parameters.values[0] - 0.9).abs() < 1e-6);
        // m = 0.08 / 0.19 and v = 0.0496 / 0.0199, so the step is 0.1 x 0.42105 / 1.57875.
        parameters.gradients[0] = -1.0;
        parameters.step(0.1);
        assert!((parameters.values[0] - 0.87333).abs() < 1e-5);
        assert_eq!(parameters.values[1], 5.0);
    }
}
