/* Says what a file is, when it is not of the format that it was taken for. */
#include "data/io/format.h"

#include <stdio.h>
#include <string.h>

#define MAGIC(offset, bytes) offset, sizeof(bytes) - 1, bytes

static const struct {
    size_t offset, length;
    const char *bytes, *name;
    const char *suffix; /* if Sartre reads the format */
} signatures[] = {
    {MAGIC(0, "II*\0"), "a TIFF", ".tif"},
    {MAGIC(0, "MM\0*"), "a TIFF", ".tif"},
    {MAGIC(0, "II+\0"), "a TIFF", ".tif"},
    {MAGIC(0, "MM\0+"), "a TIFF", ".tif"},
    {MAGIC(0, "\x89PNG"), "a PNG", ".png"},
    {MAGIC(0, "SIMPLE  ="), "a FITS file", ".fits"},
    {MAGIC(0, "\x89HDF"), "an HDF5 file", ".h5"},
    {MAGIC(0, "\xD0\xCF\x11\xE0"), "an OLE2 compound file", NULL},
    {MAGIC(0, "\xFF\xD8\xFF"), "a JPEG image", NULL},
    {MAGIC(4, "jP  "), "a JPEG 2000 image", NULL},
    {MAGIC(128, "DICM"), "a DICOM file", NULL},
    {MAGIC(208, "MAP "), "an MRC file", NULL},
    {MAGIC(344, "n+1"), "a NIfTI file", NULL},
    {MAGIC(0, "NRRD"), "an NRRD file", NULL},
    {MAGIC(0, "\x93NUMPY"), "a NumPy array", NULL},
    {MAGIC(0, "MATLAB"), "a MATLAB file", NULL},
    {MAGIC(0, "{\nHeaderID"), "an EDF image", NULL},
    {MAGIC(0, "PK\3\4"), "a ZIP archive", NULL},
    {MAGIC(0, "\x1F\x8B"), "a gzip archive", NULL},
    {MAGIC(0, "BM"), "a BMP image", NULL},
};

sartre_status format_refuse_foreign(const char *path, const struct format *format,
                                    struct error *error)
{
    char start[512] = "";
    FILE *file = fopen(path, "rb");
    const size_t size = file ? fread(start, 1, sizeof start, file) : 0;
    if (file)
        fclose(file);
    for (int i = 0; i < COUNT(signatures); i++) {
        const char *name = signatures[i].name, *suffix = signatures[i].suffix;
        if (memcmp(start + signatures[i].offset, signatures[i].bytes, signatures[i].length) != 0)
            continue;
        if (!suffix)
            return REFUSE(error,
                          "%s: is %s, which Sartre does not read; convert it to TIFF, PNG, FITS "
                          "or HDF5",
                          path, name);
        return has_suffix(suffix, format->suffixes)
                   ? SARTRE_OK
                   : REFUSE(error,
                            "%s: is %s, but is read as %s; end its name with %s, and give "
                            "it apart from other formats",
                            path, name, format->name, suffix);
    }
    if (size == 0 || has_suffix(path, format->suffixes))
        return SARTRE_OK;
    return REFUSE(error,
                  "%s: is not of a format that Sartre reads; convert it to TIFF, PNG, FITS or "
                  "HDF5, or give --raw if it is bare pixels",
                  path);
}
