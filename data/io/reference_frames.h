/* The means of a scan's flats and of its darks, without the frames that do not belong. */
#ifndef DATA_IO_REFERENCE_FRAMES_H
#define DATA_IO_REFERENCE_FRAMES_H

#include "data/io/scan.h"

/* Fills scan->levels.flat and .dark for the selected rows. Frames are judged by the same few rows
 * whatever is selected, so that every part of a run leaves out the same ones. */
sartre_status reference_frames_read(struct scan *scan, const struct page_reader *reader,
                                    const struct notes *notes, struct error *error);

#endif
