// The level and the obstacles of a moment, as triangles: nine numbers each.

/** Bits 0, 1 and 2 of a corner choose the far side in x, y and z. */
const BOX_CORNERS = [0, 1, 3, 0, 3, 2, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4, 2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 3, 7, 1, 7, 5];

const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

function rotated(point, quaternion) {
  const once = cross(quaternion, point);
  const twice = cross(quaternion, once);
  return point.map((value, axis) => value + 2 * (quaternion[3] * once[axis] + twice[axis]));
}

const pointsOf = (values) => Array.from({ length: values.length / 3 }, (_, i) => pointAt(values, 3 * i, 1));

/** The least and the greatest of one coordinate of `points`, or zeros. */
function extent(points, axis) {
  const start = points[0]?.[axis] ?? 0;
  return points.reduce(([low, high], p) => [Math.min(low, p[axis]), Math.max(high, p[axis])], [start, start]);
}

class Geometry {
  static async open() {
    return new Geometry(...(await Promise.all([replay.level, replay.world.shapes].map(Reader.open))));
  }

  constructor(pieces, shapes) {
    this.pieces = [];
    while (!pieces.isDone) {
      const [from, frames] = pieces.section(2);
      this.pieces.push({ from, until: frames ? from + frames : Infinity, triangles: pieces.points() });
    }
    this.shapes = [];
    while (!shapes.isDone) {
      const corners = pointsOf(shapes.points());
      this.shapes.push({ corners, margins: shapes.section(corners.length / 3).map((millimetres) => millimetres / 1000) });
    }
  }

  /** It is the same array for as long as the level does not change. */
  levelAt({ frame, levelOffset }) {
    const isThere = this.pieces.map(({ from, until }) => from <= frame && frame < until);
    const key = [isThere, levelOffset].join();
    if (key !== this.key) {
      const pieces = this.pieces.filter((_, place) => isThere[place]);
      this.key = key;
      this.triangles = new Float64Array(sum(pieces, (piece) => piece.triangles.length));
      let at = 0;
      for (const piece of pieces) for (const value of piece.triangles) this.triangles[at] = value + levelOffset[at++ % 3];
    }
    return this.triangles;
  }

  /** Three `corners` a triangle, and the metres by which each is thickened. A ball is a thick point. */
  surfaceOf({ shape, position, rotation, min, max }) {
    const boxCorner = (bits) => min.map((low, axis) => ((bits >> axis) & 1 ? max[axis] : low));
    const { corners, margins } = this.shapes[shape] ?? { corners: BOX_CORNERS.map(boxCorner), margins: [] };
    return { margins, corners: corners.map((corner) => rotated(corner, rotation).map((value, axis) => value + position[axis])) };
  }
}
