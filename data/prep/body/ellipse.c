#include "data/prep/body/ellipse.h"

struct ellipse ellipse_between(struct ellipse first, struct ellipse last, double fraction)
{
    const double rest = 1 - fraction;
    return (struct ellipse){rest * first.x + fraction * last.x, rest * first.y + fraction * last.y,
                            rest * first.xx + fraction * last.xx,
                            rest * first.xy + fraction * last.xy,
                            rest * first.yy + fraction * last.yy};
}

static vec3 stretched(const struct ellipse *ellipse, double x, double y)
{
    return (vec3){ellipse->xx * x + ellipse->xy * y, ellipse->xy * x + ellipse->yy * y, 0};
}

/* How a ray meets an ellipse. It is a hit if `distance` is shorter than `reach`. Both are
 * multiplied by the length of the ray's direction, which makes them linear in the column. */
struct meeting {
    double distance; /* from the ellipse's centre */
    vec3 reach;      /* its length is how far the ellipse reaches across the ray */
    double length;   /* of the ray's direction */
};

static struct meeting meet(const struct ellipse *ellipse, struct ray ray)
{
    const double x = ray.direction.x, y = ray.direction.y;
    return (struct meeting){y * (ray.origin.x - ellipse->x) - x * (ray.origin.y - ellipse->y),
                            stretched(ellipse, y, -x), sqrt(x * x + y * y)};
}

/* Half a chord is this times sqrt(reach^2 - distance^2). */
static double fullness(const struct ellipse *ellipse, struct meeting meeting)
{
    return (ellipse->xx * ellipse->yy - ellipse->xy * ellipse->xy) * meeting.length /
           vec3_dot(meeting.reach, meeting.reach);
}

/* The square of half the chord, which goes on below 0 where the ray misses. */
static double half_squared(const struct ellipse *ellipse, struct meeting meeting)
{
    const double factor = fullness(ellipse, meeting);
    return factor * factor *
           (vec3_dot(meeting.reach, meeting.reach) - meeting.distance * meeting.distance);
}

static struct ellipse circle_of(double radius)
{
    return (struct ellipse){.xx = radius, .yy = radius};
}

double ellipse_chord(struct ellipse ellipse, double kept, struct ray ray)
{
    const struct meeting meeting = meet(&ellipse, ray);
    const double half = sqrt(fmax(half_squared(&ellipse, meeting), 0));
    const double x = ray.direction.x / meeting.length, y = ray.direction.y / meeting.length;
    const double distance = y * ray.origin.x - x * ray.origin.y;
    const double inner = sqrt(fmax(kept * kept - distance * distance, 0));
    /* The chord's middle, counted from where the ray is nearest to the axis. */
    const double middle = x * ellipse.x + y * ellipse.y +
                          meeting.distance * vec3_dot(stretched(&ellipse, x, y), meeting.reach) /
                              vec3_dot(meeting.reach, meeting.reach);
    return 2 * half - fmax(fmin(middle + half, inner) - fmax(middle - half, -inner), 0);
}

/* The square of a chord is close to a quadratic in the column, and the tail is its two roots. */
static struct tail tail_of(struct ellipse ellipse, struct ray edge, struct ray next, double chord)
{
    const struct meeting at = meet(&ellipse, edge), beyond = meet(&ellipse, next);
    const vec3 growth = vec3_sub(beyond.reach, at.reach);
    const double step = beyond.distance - at.distance;
    const double level = fmax(pow(chord / 2 / fullness(&ellipse, at), 2), 1e-6 * step * step);
    const double scale = (level + at.distance * at.distance) / vec3_dot(at.reach, at.reach);
    const double slope = 2 * (scale * vec3_dot(at.reach, growth) - at.distance * step) / level;
    const double bend = (scale * vec3_dot(growth, growth) - step * step) / level;
    const double root = sqrt(fmax(slope * slope - 4 * bend, 0));
    return (struct tail){(float)((root - slope) / 2), (float)((root + slope) / 2)};
}

struct tail ellipse_tail(struct ellipse ellipse, double kept, struct ray edge, struct ray next,
                         double chord)
{
    const struct tail own = tail_of(ellipse, edge, next, fmax(chord, 0));
    const struct tail most =
        tail_of(circle_of(kept), edge, next, ellipse_chord(circle_of(kept), 0, edge));
    const float ahead = fmaxf(own.ahead, most.ahead);
    return (struct tail){ahead, fminf(fmaxf(own.behind, most.behind), ahead)}; /* it never rises */
}

/* The fit's unknowns are the centre, the logarithm of the size, and two of elongation. */
enum { UNKNOWNS = 5, STEPS = 12 };

/* Where the rays leave the shape open, these draw it to a circle on the axis. They are the misfits
 * of an offset of one radius and of an elongation of 1 (axes of 5.8 : 1), as parts of a chord. */
static const double OFFSET_MISFIT = 0.02, ELONGATION_MISFIT = 0.03;

/* A ray that is off by more than this part of a typical chord counts less. */
static const double OUTLIER = 0.2;

struct fit {
    const struct edge_rays *rays;
    double typical; /* half a chord */
    double radius;  /* of the first guess */
};

static struct ellipse ellipse_from(const struct fit *fit, const double unknowns[UNKNOWNS])
{
    const double radius = fit->radius * exp(unknowns[2]), a = unknowns[3], b = unknowns[4];
    const double mean = sqrt(1 + a * a + b * b);
    return (struct ellipse){fit->radius * unknowns[0], fit->radius * unknowns[1],
                            radius * (mean + a), radius * b, radius * (mean - a)};
}

/* Like a square root, but with a finite slope through 0. */
static double softened(double square)
{
    return square / sqrt(fabs(square) + 0.25);
}

static double misfit_of(const struct fit *fit, const struct ellipse *ellipse, int ray)
{
    const double half = fmax(fit->rays->list[ray].value, 0) / fit->rays->typical;
    const double square = half_squared(ellipse, meet(ellipse, fit->rays->list[ray].ray)) /
                          (fit->typical * fit->typical);
    /* A ray in air says only that the ellipse ends before it. */
    return softened(half > 0.1 ? square : fmax(square, 0)) - softened(half * half);
}

/* Each row of the equations ends with its right-hand side, which becomes the solution. */
static void solve(double equations[UNKNOWNS][UNKNOWNS + 1])
{
    for (int pivot = 0; pivot < UNKNOWNS; pivot++)
        for (int row = 0; row < UNKNOWNS; row++) {
            const double factor = equations[row][pivot] / equations[pivot][pivot];
            for (int i = 0; i <= UNKNOWNS && row != pivot; i++)
                equations[row][i] -= factor * equations[pivot][i];
        }
    for (int row = 0; row < UNKNOWNS; row++)
        equations[row][UNKNOWNS] /= equations[row][row];
}

/* One step of Gauss and Newton's method, of limited length. */
static void improve(const struct fit *fit, double unknowns[UNKNOWNS])
{
    const double nudge = 1e-6;
    const double pulls[UNKNOWNS] = {OFFSET_MISFIT, OFFSET_MISFIT, 1e-3, ELONGATION_MISFIT,
                                    ELONGATION_MISFIT};
    double equations[UNKNOWNS][UNKNOWNS + 1] = {{0}};
    const struct ellipse now = ellipse_from(fit, unknowns);
    struct ellipse nudged[UNKNOWNS];
    for (int i = 0; i < UNKNOWNS; i++) {
        unknowns[i] += nudge;
        nudged[i] = ellipse_from(fit, unknowns);
        unknowns[i] -= nudge;
        equations[i][i] = pulls[i] * pulls[i];
        equations[i][UNKNOWNS] = equations[i][i] * unknowns[i];
    }
    for (int ray = 0; ray < fit->rays->count; ray++) {
        double row[UNKNOWNS + 1];
        row[UNKNOWNS] = misfit_of(fit, &now, ray);
        for (int i = 0; i < UNKNOWNS; i++)
            row[i] = (misfit_of(fit, &nudged[i], ray) - row[UNKNOWNS]) / nudge;
        const double weight = OUTLIER / fmax(fabs(row[UNKNOWNS]), OUTLIER) / fit->rays->count;
        for (int i = 0; i < UNKNOWNS; i++)
            for (int j = 0; j <= UNKNOWNS; j++)
                equations[i][j] += weight * row[i] * row[j];
    }
    solve(equations);
    double longest = 0;
    for (int i = 0; i < UNKNOWNS; i++)
        longest = fmax(longest, fabs(equations[i][UNKNOWNS]));
    for (int i = 0; i < UNKNOWNS; i++)
        unknowns[i] -= equations[i][UNKNOWNS] * 0.2 / fmax(longest, 0.2);
}

struct ellipse ellipse_fit(const struct edge_rays *rays, double chord)
{
    const struct fit fit = {rays, chord / 2, hypot(rays->field, chord / 2)};
    double unknowns[UNKNOWNS] = {0};
    for (int step = 0; step < STEPS; step++)
        improve(&fit, unknowns);
    return ellipse_from(&fit, unknowns);
}
