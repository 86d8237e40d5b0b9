/* Writes one file on a RAM disk from many cores. Linux lets only one thread at a time `write` to a
 * file, at about 3 GB/s, but any number may fill a mapping of it. */
#ifndef DATA_IO_FILES_RAM_DISK_H
#define DATA_IO_FILES_RAM_DISK_H

#include <stdbool.h>
#include <stdint.h>

/* Whether the file is on a RAM disk, and this process has the cores to gain by ram_disk_write. */
bool ram_disk_is_faster(int file);

/* Does what write_fully does. The file must be open for reading too. */
bool ram_disk_write(int file, const char *bytes, int64_t count, int64_t offset);

#endif
