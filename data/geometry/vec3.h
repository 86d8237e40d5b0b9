/* Points and directions in space. */
#ifndef DATA_GEOMETRY_VEC3_H
#define DATA_GEOMETRY_VEC3_H

#include <math.h>

#define DEGREE (M_PI / 180)

typedef struct vec3 {
    double x, y, z;
} vec3;

/* Axes are numbered x, y, z. */
static inline double vec3_at(vec3 a, int axis)
{
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}

/* a + factor * b */
static inline vec3 vec3_step(vec3 a, double factor, vec3 b)
{
    return (vec3){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

static inline vec3 vec3_sub(vec3 a, vec3 b)
{
    return vec3_step(a, -1, b);
}

static inline vec3 vec3_scale(double factor, vec3 a)
{
    return (vec3){factor * a.x, factor * a.y, factor * a.z};
}

static inline double vec3_dot(vec3 a, vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vec3 vec3_cross(vec3 a, vec3 b)
{
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vec3_length(vec3 a)
{
    return sqrt(vec3_dot(a, a));
}

#endif
