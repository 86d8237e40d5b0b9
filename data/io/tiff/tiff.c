#include "data/io/tiff/tiff.h"

#include <stdio.h>

__attribute__((format(printf, 4, 0))) static int
keep_error(TIFF *tiff, void *context, const char *module, const char *format, va_list arguments)
{
    (void)tiff, (void)module;
    struct tiff_file *file = context;
    if (!file->complaint[0])
        vsnprintf(file->complaint, sizeof file->complaint, format, arguments);
    return 1;
}

static int drop_warning(TIFF *tiff, void *context, const char *module, const char *format,
                        va_list arguments)
{
    (void)tiff, (void)context, (void)module, (void)format, (void)arguments;
    return 1;
}

void tiff_file_open(struct tiff_file *file, const char *path, const char *mode)
{
    *file = (struct tiff_file){0};
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return;
    TIFFOpenOptionsSetErrorHandlerExtR(options, keep_error, file);
    TIFFOpenOptionsSetWarningHandlerExtR(options, drop_warning, NULL);
    file->tiff = TIFFOpenExt(path, mode, options);
    TIFFOpenOptionsFree(options);
}

void tiff_file_close(struct tiff_file *file)
{
    if (file->tiff)
        TIFFClose(file->tiff);
    file->tiff = NULL;
}

const struct format tiff_format = {
    .name = "TIFF",
    .suffixes = (const char *const[]){".tif", ".tiff", NULL},
    .in_series = true,
    .open_scan = scan_open_plain,
    .open_images = tiff_open_images,
    .read_settings = tiff_read_settings,
    .create = tiff_create,
    .write_pages = tiff_write_pages,
    .writes_in_place = true,
};
