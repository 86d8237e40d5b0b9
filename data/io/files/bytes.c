#include "data/io/files/bytes.h"

#include <errno.h>
#include <unistd.h>

bool write_fully(int file, const char *bytes, int64_t count, int64_t offset)
{
    for (ssize_t done = 0; count > 0; bytes += done, offset += done, count -= done)
        if ((done = pwrite(file, bytes, (size_t)count, offset)) <= 0)
            return false;
    return true;
}

bool read_fully(int file, char *bytes, int64_t count, int64_t offset)
{
    for (ssize_t done = 0; count > 0; bytes += done, offset += done, count -= done)
        if ((done = pread(file, bytes, (size_t)count, offset)) <= 0)
            return false;
    return true;
}

bool close_written(int file, bool written)
{
    const int cause = errno;
    const bool closed = file >= 0 && close(file) == 0;
    if (!written)
        errno = cause;
    return written && closed;
}
