/* What a scan's detector reads in the open beam and in the dark. Private to scan_read. */
#ifndef DATA_IO_SCAN_LEVELS_H
#define DATA_IO_SCAN_LEVELS_H

#include "data/io/scan/scan.h"

/* Compares a header's white level with the air in the views, and takes the air's if they differ.
 * It samples the whole detector, so that every selection of rows gets the same level. */
sartre_status white_level_check(struct scan *scan, int64_t room, const struct notes *notes,
                                struct error *error);

/* Fills scan->levels.flat and .dark with the mean frames, for the selected rows and within the
 * reader's room. Frames unlike the others are left out. They are judged by the same few rows
 * whatever is selected, so that every part of a run leaves out the same ones. */
sartre_status reference_frames_read(struct scan *scan, const struct page_reader *reader,
                                    const struct notes *notes, struct error *error);

#endif
