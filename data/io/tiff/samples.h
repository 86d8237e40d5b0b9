/* The sample formats of grey TIFFs, and their conversion to float32. */
#ifndef DATA_IO_TIFF_SAMPLES_H
#define DATA_IO_TIFF_SAMPLES_H

#include <stdint.h>

/* Converts `count` samples, `stride` samples apart, in the host's byte order. */
typedef void sample_reader(const void *samples, int stride, int count, float *values);

/* For a SampleFormat and BitsPerSample, or NULL if Sartre does not read them. */
sample_reader *sample_reader_for(int format, int bits);

#endif
