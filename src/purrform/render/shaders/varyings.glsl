// What the animal and the props both pass from vertices to pixels.
uniform mat3 level_axes;  // columns: the picture's right, up, and towards the camera

#ifdef VERTEX
#define PASSED centroid out
#else
#define PASSED centroid in
#endif
PASSED vec2 at;
#if FINE
PASSED vec3 linear_term, square_term;
#endif
