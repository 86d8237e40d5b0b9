/* Fourier transforms of real arrays, by FFTW in single precision. Plans are estimated, never timed,
 * so that a run repeats bit for bit. */
#ifndef DATA_FOURIER_H
#define DATA_FOURIER_H

#include "data/error.h"

#include <fftw3.h>

/* Plans for in-place transforms of arrays [page][row][column], with rows `pitch` floats apart. A
 * row of the spectrum holds columns / 2 + 1 pairs of a real and an imaginary part. */
struct fourier {
    int columns, rows, pages, pitch;
    fftwf_plan forward, inverse;
};

/* The least length from `count` up that transforms quickly. */
int fourier_length(int count);

sartre_status fourier_create(struct fourier *fourier, int columns, int rows, int pages,
                             struct error *error);
void fourier_free(struct fourier *fourier);

/* Allocates an array of zeros, aligned as the plans need. Release it with fftwf_free. */
sartre_status fourier_allocate(const struct fourier *fourier, float **values, struct error *error);

/* Threads may transform their own arrays at once. */
void fourier_forward(const struct fourier *fourier, float *values);

/* Multiplies each frequency by its real `response`, and the whole by the array's size. */
void fourier_filter(const struct fourier *fourier, const float *response, float *values);

/* The frequency of a spectrum's index, in cycles a sample, from -1/2 to 1/2. */
static inline double fourier_frequency(int index, int count)
{
    return (double)(2 * index <= count ? index : index - count) / count;
}

#endif
