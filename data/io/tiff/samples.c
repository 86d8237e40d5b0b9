/* The sample formats of grey TIFFs, and their conversion to float32. */
#include "data/io/tiff/tiff.h"

#include <math.h>
#include <string.h>

static float from_half(uint16_t bits)
{
    const int exponent = bits >> 10 & 31, mantissa = bits & 1023;
    float size = ldexpf((float)(exponent ? mantissa + 1024 : 2 * mantissa), exponent - 25);
    if (exponent == 31)
        size = mantissa ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

#define READER(name, type, convert)                                                                \
    static void name(const void *samples, int bits, int stride, int count, float *values)          \
    {                                                                                              \
        (void)bits;                                                                                \
        for (int i = 0; i < count; i++)                                                            \
            values[i] = (float)convert(((const type *)samples)[(int64_t)i * stride]);              \
    }

READER(read_uint8, uint8_t, +)
READER(read_uint16, uint16_t, +)
READER(read_uint32, uint32_t, +)
READER(read_int8, int8_t, +)
READER(read_int16, int16_t, +)
READER(read_int32, int32_t, +)
READER(read_half, uint16_t, from_half)
READER(read_scattered_floats, float, +)
READER(read_double, double, +)

static void read_float(const void *samples, int bits, int stride, int count, float *values)
{
    if (stride == 1)
        memcpy(values, samples, (size_t)count * sizeof *values);
    else
        read_scattered_floats(samples, bits, stride, count, values);
}

/* Samples of 9 to 15 bits (and so on) are packed from the most significant bit. */
static void read_packed(const void *samples, int bits, int stride, int count, float *values)
{
    const uint8_t *bytes = samples;
    for (int i = 0; i < count; i++) {
        const int64_t first = (int64_t)i * stride * bits, end = first + bits;
        uint64_t word = 0;
        for (int64_t byte = first / 8; byte * 8 < end; byte++)
            word = word << 8 | bytes[byte];
        values[i] = (float)(word >> (-end & 7) & ((UINT64_C(1) << bits) - 1));
    }
}

sample_reader *sample_reader_for(int format, int bits)
{
    static const struct {
        int format, bits;
        sample_reader *read;
    } readers[] = {
        {SAMPLEFORMAT_UINT, 8, read_uint8},    {SAMPLEFORMAT_UINT, 10, read_packed},
        {SAMPLEFORMAT_UINT, 12, read_packed},  {SAMPLEFORMAT_UINT, 14, read_packed},
        {SAMPLEFORMAT_UINT, 16, read_uint16},  {SAMPLEFORMAT_UINT, 32, read_uint32},
        {SAMPLEFORMAT_INT, 8, read_int8},      {SAMPLEFORMAT_INT, 16, read_int16},
        {SAMPLEFORMAT_INT, 32, read_int32},    {SAMPLEFORMAT_IEEEFP, 16, read_half},
        {SAMPLEFORMAT_IEEEFP, 32, read_float}, {SAMPLEFORMAT_IEEEFP, 64, read_double},
    };
    for (int i = 0; i < COUNT(readers); i++)
        if (readers[i].format == format && readers[i].bits == bits)
            return readers[i].read;
    return NULL;
}
