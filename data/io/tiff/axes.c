/* The channels and other axes along which ImageJ, OME and tifffile arrange a TIFF's pages. */
#include "data/io/tiff/tiff.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void add_axis(struct page_axes *axes, double size, bool channels)
{
    size = isfinite(size) ? fmax(size, 1) : 1;
    if (channels) {
        axes->channels *= size;
        return;
    }
    axes->repeats *= fmin(size, axes->length);
    axes->length = fmax(size, axes->length);
}

/* The value of an attribute of the first Pixels element, in either kind of quotes. */
static double ome_size(const char *description, const char *attribute)
{
    const char *found = strstr(description, attribute);
    return found && found[strlen(attribute)] ? strtod(found + strlen(attribute) + 1, NULL) : 1;
}

/* Adds the axes of tifffile's JSON shape, except the last ones, which lie within a page. */
static void add_shape(struct page_axes *axes, const char *description, double page_samples)
{
    json_t *root = json_loads(description, 0, NULL);
    const json_t *shape = json_object_get(root, "shape");
    const char *letters = json_string_value(json_object_get(root, "axes"));
    const bool named = letters && strlen(letters) == json_array_size(shape);
    double samples = 1;
    for (size_t i = json_array_size(shape); i-- > 0;) {
        const double size = json_number_value(json_array_get(shape, i));
        if (samples >= page_samples)
            add_axis(axes, size, named && strchr("CSEcse", letters[i]));
        samples *= size;
    }
    json_decref(root);
}

struct page_axes tiff_read_axes(TIFF *tiff, const struct page_format *format)
{
    struct page_axes axes = {NULL, 1, 1, 1};
    const char *description = "";
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    if (description[0] == '{') {
        add_shape(&axes, description, (double)format->width * format->height * format->channels);
    } else if (description[0] == '<' && strstr(description, "OME")) {
        add_axis(&axes, ome_size(description, "SizeC=") / format->channels, true);
        add_axis(&axes, ome_size(description, "SizeZ="), false);
        add_axis(&axes, ome_size(description, "SizeT="), false);
    } else {
        add_axis(&axes, strtod(tiff_imagej_value(tiff, "\nchannels="), NULL), true);
        add_axis(&axes, strtod(tiff_imagej_value(tiff, "\nslices="), NULL), false);
        add_axis(&axes, strtod(tiff_imagej_value(tiff, "\nframes="), NULL), false);
    }
    return axes;
}

long tiff_promised_pages(TIFF *tiff)
{
    const char *description = "";
    struct page_format format;
    struct error ignored; /* the caller gets the same error when it adds the page */
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    if (description[0] != '{' || !strstr(description, "\"truncated\": true") ||
        tiff_read_format(tiff, &(struct page){.path = ""}, &format, &ignored) != SARTRE_OK)
        return strtol(tiff_imagej_value(tiff, "\nimages="), NULL, 10);
    const struct page_axes axes = tiff_read_axes(tiff, &format);
    return (long)fmin(axes.channels * axes.length * axes.repeats, MAX_DIMENSION + 1);
}

static sartre_status refuse_channels(const struct page_axes *axes, const char *otherwise,
                                     struct error *error)
{
    return REFUSE(error,
                  "%s: has %g channels; save one channel alone (in ImageJ, Split Channels)%s",
                  axes->path, axes->channels, otherwise);
}

sartre_status tiff_check_axes(const struct pages *pages, enum page_use use, struct error *error)
{
    const struct page_axes *axes = &pages->axes;
    /* Each file of an OME set describes the whole set, so the files of one channel must pass. */
    if (axes->channels > 1 && axes->length > 1 && pages->count > axes->length * axes->repeats)
        return refuse_channels(axes, "", error);
    if (use == PAGES_ANY)
        return SARTRE_OK;
    if (axes->repeats > 1 && pages->count > axes->length)
        return REFUSE(error,
                      "%s: its pages run along two axes, %g by %g, such as time and z or views "
                      "and channels; save one scan, as a stack with one axis",
                      axes->path, axes->length, axes->repeats);
    /* Unless told the axes, tifffile calls a plain ImageJ or OME stack's pages channels. Real
     * channels are few: ImageJ shows 7 at most, and a scan has more views than channels. */
    const double files = pages->count / axes->channels;
    if (axes->channels > 1 && axes->length == 1 && pages->count >= axes->channels &&
        axes->channels <= fmax(files, 7) && !(use == PAGES_SINOGRAMS && files == 1))
        return refuse_channels(
            axes, files == 1 ? ", or add --layout sinograms if they are detector rows" : "", error);
    return SARTRE_OK;
}
