#include "data/io/files/bytes.h"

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
