/* The CRC-32 of some bytes, continuing from the checksum `before` (0 at the start). */
#ifndef DATA_CHECKSUM_H
#define DATA_CHECKSUM_H

#include <stdint.h>
#include <zlib.h>

static inline uint32_t checksum(uint32_t before, const void *bytes, int64_t count)
{
    return (uint32_t)crc32_z(before, bytes, (size_t)count);
}

#endif
