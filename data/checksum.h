/* CRC-32, continued from `before`. */
#ifndef DATA_CHECKSUM_H
#define DATA_CHECKSUM_H

#include <stdint.h>
#include <zlib.h>

static inline uint32_t checksum(uint32_t before, const void *bytes, int64_t count)
{
    return (uint32_t)crc32_z(before, bytes, (size_t)count);
}

#endif
