//! The little double-precision geometry that import needs. Coordinates are narrowed once, at the end.

use std::array::from_fn;

pub(super) type Vector = [f64; 3];

pub(super) fn widen<const N: usize>(values: [f32; N]) -> [f64; N] {
    values.map(f64::from)
}

pub(super) fn add(a: Vector, b: Vector) -> Vector {
    from_fn(|axis| a[axis] + b[axis])
}

pub(super) fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// Along the triangle's normal, and as long as its area.
pub(super) fn area_vector(corners: [[f32; 3]; 3]) -> Vector {
    let [a, b, c] = corners.map(widen);
    cross(from_fn(|axis| b[axis] - a[axis]), from_fn(|axis| c[axis] - a[axis])).map(|twice| twice / 2.0)
}

/// A linear map followed by a translation.
#[derive(Clone, Copy)]
pub(super) struct Affine {
    pub columns: [Vector; 3],
    pub translation: Vector,
}

impl Affine {
    pub const IDENTITY: Self =
        Self { columns: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], translation: [0.0; 3] };

    /// Scales, rotates, then translates. The quaternion, `[x, y, z, w]`, need not be of unit length.
    pub fn compose(translation: Option<Vector>, rotation: Option<[f64; 4]>, scale: Option<Vector>) -> Self {
        let [x, y, z, w] = rotation.filter(|&rotation| rotation != [0.0; 4]).unwrap_or([0.0, 0.0, 0.0, 1.0]);
        let k = 2.0 / (x * x + y * y + z * z + w * w);
        let turned = [
            [1.0 - k * (y * y + z * z), k * (x * y + z * w), k * (x * z - y * w)],
            [k * (x * y - z * w), 1.0 - k * (x * x + z * z), k * (y * z + x * w)],
            [k * (x * z + y * w), k * (y * z - x * w), 1.0 - k * (x * x + y * y)],
        ];
        let scale = scale.unwrap_or([1.0; 3]);
        let columns = from_fn(|axis| turned[axis].map(|value| value * scale[axis]));
        Self { columns, translation: translation.unwrap_or_default() }
    }

    /// From a 4 by 4 matrix, column after column.
    pub fn from_matrix(matrix: [f64; 16]) -> Self {
        let column = |at: usize| [matrix[at], matrix[at + 1], matrix[at + 2]];
        Self { columns: [0, 4, 8].map(column), translation: column(12) }
    }

    fn linear(&self, vector: Vector) -> Vector {
        from_fn(|axis| dot(self.columns.map(|column| column[axis]), vector))
    }

    pub fn apply(&self, point: Vector) -> Vector {
        add(self.linear(point), self.translation)
    }

    /// The map that applies `inner` first.
    pub fn after(&self, inner: &Self) -> Self {
        Self {
            columns: inner.columns.map(|column| self.linear(column)),
            translation: self.apply(inner.translation),
        }
    }

    pub fn mirrors(&self) -> bool {
        dot(cross(self.columns[0], self.columns[1]), self.columns[2]) < 0.0
    }
}
