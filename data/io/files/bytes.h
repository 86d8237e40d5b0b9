/* Reads or writes bytes at an offset in an open file, however many system calls that takes. A
 * failure sets errno, unless a read has met the end of the file. */
#ifndef DATA_IO_FILES_BYTES_H
#define DATA_IO_FILES_BYTES_H

#include <stdbool.h>
#include <stdint.h>

bool write_fully(int file, const char *bytes, int64_t count, int64_t offset);
bool read_fully(int file, char *bytes, int64_t count, int64_t offset);

/* Closes the file, unless it failed to open, and says whether all was `written`. A network's disk
 * may report a failure only here. After an earlier failure, errno keeps its value. */
bool close_written(int file, bool written);

#endif
