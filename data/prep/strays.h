/* Finds strays, the frames that do not belong among the flats or darks, from coarse maps. */
#ifndef DATA_PREP_STRAYS_H
#define DATA_PREP_STRAYS_H

#include "data/image.h"

#include <stdbool.h>

enum { MAP_BANDS = 5, MAP_ACROSS = 32, MAP_TILES = MAP_BANDS * MAP_ACROSS };

/* A frame's level in tiles along a few bands of rows. NaN marks a tile that is not known. */
struct frame_map {
    float tiles[MAP_TILES];
    float noise; /* the standard error of a tile's level */
    bool stray;
};

struct frame_maps {
    struct frame_map *list;
    int count;
};

/* Fills one band of each frame's map, from an image with a page a frame. Band 0 comes first. */
sartre_status maps_measure(const struct frame_maps *maps, int band, const struct image *rows,
                           struct error *error);

/* The level of a map's brightest tile. */
float map_peak(const struct frame_map *map);

enum strays_verdict {
    STRAYS_MARKED,  /* any strays have been marked */
    STRAYS_NO_BEAM, /* the flats are no brighter than the darks */
    STRAYS_SPLIT,   /* half of the flats show one open beam, and half another */
};

/* Marks the stray flats and darks. Either list may be empty; `white` stands in for absent flats. */
sartre_status strays_find(const struct frame_maps *flats, const struct frame_maps *darks,
                          float white, enum strays_verdict *verdict, struct error *error);

#endif
