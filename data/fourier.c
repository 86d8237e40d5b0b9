#include "data/fourier.h"

#include <string.h>

int fourier_length(int count)
{
    int power = 1;
    while (5 * power < count)
        power *= 2;
    return count <= 3 * power ? 3 * power : count <= 4 * power ? 4 * power : 5 * power;
}

sartre_status fourier_allocate(const struct fourier *fourier, float **values, struct error *error)
{
    const int64_t bytes = INT64_C(4) * fourier->pitch * fourier->rows * fourier->pages;
    *values = fftwf_malloc((size_t)bytes);
    if (!*values)
        return FAIL(error, "out of host memory for a Fourier transform of %s",
                    size_text(bytes).text);
    memset(*values, 0, (size_t)bytes);
    return SARTRE_OK;
}

sartre_status fourier_create(struct fourier *fourier, int columns, int rows, int pages,
                             struct error *error)
{
    *fourier = (struct fourier){columns, rows, pages, 2 * (columns / 2 + 1), NULL, NULL};
    float *values;
    TRY(fourier_allocate(fourier, &values, error));
    fftwf_complex *spectrum = (fftwf_complex *)values;
    fftwf_make_planner_thread_safe();
    fourier->forward = fftwf_plan_dft_r2c_3d(pages, rows, columns, values, spectrum, FFTW_ESTIMATE);
    fourier->inverse = fftwf_plan_dft_c2r_3d(pages, rows, columns, spectrum, values, FFTW_ESTIMATE);
    fftwf_free(values);
    if (!fourier->forward || !fourier->inverse)
        return FAIL(error, "FFTW has no plan for %d x %d x %d values", columns, rows, pages);
    return SARTRE_OK;
}

void fourier_free(struct fourier *fourier)
{
    fftwf_destroy_plan(fourier->forward);
    fftwf_destroy_plan(fourier->inverse);
    *fourier = (struct fourier){0};
}

void fourier_forward(const struct fourier *fourier, float *values)
{
    fftwf_execute_dft_r2c(fourier->forward, values, (fftwf_complex *)values);
}

void fourier_filter(const struct fourier *fourier, const float *response, float *values)
{
    fourier_forward(fourier, values);
    for (int64_t i = 0; i < (int64_t)fourier->pages * fourier->rows * fourier->pitch / 2; i++)
        values[2 * i] *= response[i], values[2 * i + 1] *= response[i];
    fftwf_execute_dft_c2r(fourier->inverse, (fftwf_complex *)values, values);
}
