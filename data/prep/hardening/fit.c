/* Two kinds of evidence give the curve. The views must be consistent, which holds for any object
 * but says nothing about a round one. And voxels of one material must agree, which needs uniform
 * parts. */
#include "data/prep/hardening/moments.h"
#include "data/prep/hardening/pairs.h"

/* The sampling of edges makes a monochromatic scan seem bent by up to about this much. */
#define LEAST_BENT 0.03

/* A fit must stand this many standard errors above no correction. */
#define CONVINCING 3.0

/* Flatness needs no help once a quarter of the patches show it. */
#define WIDESPREAD (PATCHES_ACROSS / 2.0)

/* An object can be denser at its rim in truth, and then flattening it makes its views disagree.
 * Consistency often sees only the thick end of the curve, so what flatness there is joins it. */
static struct blend choose(const struct slices *slices, struct voxel_pairs *pairs)
{
    const struct inconsistency sums = inconsistency_of(slices, pairs->plateaus.levels);
    const struct estimate consistent = most_consistent(&sums), flat = flattest(pairs, slices);
    const bool has_rival = consistent.certainty > CONVINCING;
    if (is_inconsistent(&sums, flat.blend))
        return has_rival ? consistent.blend : (struct blend){0};
    if (flat.certainty > (has_rival ? WIDESPREAD : CONVINCING))
        return flat.blend;
    struct squares both = consistent.evidence;
    squares_join(&both, 1, &flat.evidence);
    return has_rival ? squares_likeliest(&both) : (struct blend){0};
}

sartre_status hardening_fit(const struct page_reader *projections, const struct geometry *geometry,
                            struct hardening_fit *fit, struct error *error)
{
    struct level_sections sections = {0};
    struct slices slices = {0};
    struct voxel_pairs pairs = {0};
    sartre_status status;
    *fit = (struct hardening_fit){.curve = blend_curves[0]};
    ATTEMPT(level_sections_read(&sections, projections, geometry, &fit->obstacle, error));
    if (fit->obstacle)
        goto clean_up;
    ATTEMPT(slices_create(&slices, &sections, error));
    ATTEMPT(voxel_pairs_create(&pairs, &slices, error));
    const struct blend blend = choose(&slices, &pairs);
    if (blend.even + blend.fading > LEAST_BENT)
        fit->curve = blend_polynomial(blend, pairs.plateaus.levels, sections.thickest);
clean_up:
    voxel_pairs_free(&pairs);
    slices_free(&slices);
    level_sections_free(&sections);
    return status;
}
