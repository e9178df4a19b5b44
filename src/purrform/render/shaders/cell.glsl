// A pass over some square cells of a picture, each SIDE pixels wide and drawn as one point.
// A software renderer reads a uniform afresh for every pixel, so it pays to pass one on as FLAT.
#ifdef VERTEX
#define FLAT flat out
uniform vec2 cell_counts;
in ivec2 cell;  // row and column

void place_cell() {
    gl_Position = vec4((2.0 * vec2(cell.yx) + 1.0) / cell_counts - 1.0, 0.0, 1.0);
    gl_PointSize = float(SIDE);
}
#else
#define FLAT flat in
#endif
